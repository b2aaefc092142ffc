// Finds a shader's neighbours among the stages of its pipeline, which are in the order in which
// they run. A producer writes the varyings that its consumer reads. Either may be missing, since a
// stage may be compiled alone.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

inline Shader* producer_of(const Shader& consumer, std::span<Shader> stages)
{
   const size_t index = &consumer - stages.data();
   assert(index < stages.size());
   const bool reads_varyings = input_source(consumer.info.stage) == InputSource::Varyings;
   return reads_varyings && index > 0 ? &stages[index - 1] : nullptr;
}

inline Shader* consumer_of(const Shader& producer, std::span<Shader> stages)
{
   const size_t index = &producer - stages.data();
   assert(index < stages.size());
   const bool writes_varyings = output_target(producer.info.stage) == OutputTarget::Varyings;
   return writes_varyings && index + 1 < stages.size() ? &stages[index + 1] : nullptr;
}

} // namespace halfpipe::nir
