// The passes for convert_alu_types: one intrinsic for any conversion between integers and floats,
// with a rounding and a saturation.
//
// Saturation takes NaN to 0, and means nothing for a float result, which has infinities. Without
// it, a float that does not fit an integer gives any value.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

class Builder;

/// Drops a rounding that cannot matter and a saturation that cannot happen. What is left with
/// neither becomes a plain opcode.
bool opt_simplify_convert_alu_types(Shader& shader);

using ConversionFilter = bool (*)(const Shader& shader, const Instr& conversion);

/// Expands those that `should_lower` picks, or all. What the hardware's conversion does by itself
/// becomes one opcode. The expansions use integers of the source's size and of the result's.
bool lower_convert_alu_types(Shader& shader, ConversionFilter should_lower);
bool lower_convert_alu_types(Shader& shader);

/// Expands those with a constant source, which then fold.
bool lower_constant_convert_alu_types(Shader& shader);

/// The bits of a float as a half, for vstore_half. Unlike a conversion, it never flushes them.
Value build_pack_half(Builder& b, Value value, ConversionRounding rounding);

} // namespace halfpipe::nir
