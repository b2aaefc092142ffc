// Attributes, varyings, colours and texels are 32 bits wide, whatever the shader holds them in.

#pragma once

#include "compiler/nir/evaluate.h"
#include "util/bits.h"

namespace halfpipe::interp {

inline uint64_t narrowed(uint32_t bits, nir::BaseType base, unsigned size, nir::FloatMode mode)
{
   const uint64_t sources[nir::OpInfo::max_alu_sources] = {bits};
   if (base == nir::BaseType::Float && size == 16)
      return nir::evaluate(nir::Op::f2f16, 32, sources, mode);
   return bits & bit_mask(size);
}

inline uint32_t widened(uint64_t bits, nir::BaseType base, unsigned size, nir::FloatMode mode)
{
   const uint64_t sources[nir::OpInfo::max_alu_sources] = {bits};
   if (base == nir::BaseType::Float && size == 16)
      return nir::evaluate(nir::Op::f2f32, 16, sources, mode);
   return base == nir::BaseType::Int ? sign_extend(bits, size) : bits;
}

} // namespace halfpipe::interp
