#pragma once

#include "compiler/nir/evaluate.h"
#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// What the conversion `op` gives at run time for a source of `bit_size` bits.
inline uint64_t convert_constant(const Shader& shader, Op op, uint64_t bits, unsigned bit_size)
{
   const uint64_t sources[OpInfo::max_alu_sources] = {bits};
   return evaluate(op, bit_size, sources, shader.options.target.float_mode);
}

} // namespace halfpipe::nir
