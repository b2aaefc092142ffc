// The half of the validator that looks at one instruction, whose sources are known to exist.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

constexpr bool is_bit_size(unsigned bits)
{
   return bits == 1 || bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

/// What is wrong with the instruction's sizes, types or indices, or null.
const char* find_fault(const Shader& shader, const Instr& instr);

} // namespace halfpipe::nir
