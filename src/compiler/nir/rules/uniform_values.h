// Which values are the same for a whole draw. The preamble computes those, so they cost the shader
// nothing. This only guides a choice between equivalent forms, so it may err either way.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir::rules {

/// Looks at a value when it is first asked about, so it knows of values that are newer than it.
class UniformValues {
public:
   explicit UniformValues(const Shader& shader) : shader_(shader) {}

   bool contains(Value value, unsigned depth = 0);

private:
   enum class State : uint8_t { Unknown, Uniform, Varying };

   const Shader& shader_;
   IdVector<Value, State> states_;
};

/// The same for a single question. It caches nothing, and gives up on a long expression.
bool is_plainly_uniform(const Shader& shader, Value value);

} // namespace halfpipe::nir::rules
