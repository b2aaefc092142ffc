// The half of the validator that looks at one instruction, whose sources are known to exist.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// What is wrong with the instruction's sizes, types or indices, or null.
const char* find_fault(const Shader& shader, const Instr& instr);

} // namespace halfpipe::nir
