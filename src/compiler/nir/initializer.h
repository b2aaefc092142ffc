#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// A variable's initializer as it lies in memory, with zeros in the gaps. Empty if it has none.
std::vector<uint8_t> initial_bytes(const Shader& shader, const Variable& variable);

} // namespace halfpipe::nir
