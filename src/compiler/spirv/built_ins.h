// Built-in inputs are not variables in the IR: a load of one becomes a load of system values.

#pragma once

#include "compiler/spirv/context.h"

namespace halfpipe::spirv {

/// The Operand::detail of a block whose members are system values.
constexpr uint32_t built_in_block = ~uint32_t{0};

/// What an Input variable is, as Operand::detail, or none if it stays a variable.
std::optional<uint32_t> system_value_of(const Type& type, const Decorations& decorations);

/// Follows the indices of the current access chain, which start at operand `first`.
Operand index_built_in(Context& c, Operand pointer, uint32_t first);

void load_built_in(Context& c, const Operand& pointer, ScalarList& out);

/// What OpenCL gives for a dimension past the third, if `vector` was loaded from a built-in.
std::optional<uint64_t> beyond_last_dimension(Context& c, uint32_t vector);

/// A component of a system value, in 32 bits or as a boolean.
Value system_value(Context& c, spv::BuiltIn built_in, uint32_t component = 0);

} // namespace halfpipe::spirv
