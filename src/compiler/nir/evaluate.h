// The one definition of what each ALU opcode computes, which the constant folder, the interpreter
// and the rule checker share. Values are bit patterns, zero-extended to 64 bits.

#pragma once

#include "compiler/nir/op_info.h"
#include "compiler/nir/options.h"

#include <cstddef>

namespace halfpipe::nir {

/// `bits` is the size that the opcode's unsized types share: see Shader::operation_size.
/// `sources[i][lane]` is source `i` of a lane.
void evaluate_lanes(Op op, unsigned bits, const uint64_t* const* sources, uint64_t* results,
                    size_t lanes, FloatMode mode);

inline uint64_t evaluate(Op op, unsigned bits, const uint64_t* sources, FloatMode mode)
{
   const uint64_t* const lanes[] = {sources, sources + 1, sources + 2, sources + 3};
   uint64_t result = 0;
   evaluate_lanes(op, bits, lanes, &result, 1, mode);
   return result;
}

/// The value of a float's bits, exactly.
double float_value(uint64_t bits, unsigned bit_size);

/// The nearest float of that size, with denormals kept.
uint64_t float_bits(double value, unsigned bit_size);

} // namespace halfpipe::nir
