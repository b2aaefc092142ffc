// Finds shaders among the stages of a pipeline, which are in the order in which they run. A
// producer writes the varyings that its consumer reads. Either may be missing, since a stage may be
// compiled alone, and then the result is null.
//
// `stages` is a span or a vector of shaders, and the result is const if they are.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

inline const Shader* find_shader(Stage stage, std::span<const Shader> stages)
{
   for (const Shader& shader : stages) {
      if (shader.info.stage == stage)
         return &shader;
   }
   return nullptr;
}

auto* producer_of(const Shader& consumer, auto&& stages)
{
   const size_t index = &consumer - stages.data();
   assert(index < stages.size());
   const bool reads_varyings = input_source(consumer.info.stage) == InputSource::Varyings;
   return reads_varyings && index > 0 ? &stages[index - 1] : nullptr;
}

auto* consumer_of(const Shader& producer, auto&& stages)
{
   const size_t index = &producer - stages.data();
   assert(index < stages.size());
   const bool writes_varyings = output_target(producer.info.stage) == OutputTarget::Varyings;
   return writes_varyings && index + 1 < stages.size() ? &stages[index + 1] : nullptr;
}

} // namespace halfpipe::nir
