// Each of these translates the context's current instruction, and defines its result.

#pragma once

#include "compiler/spirv/context.h"

namespace halfpipe::spirv {

/// Any instruction in a block, but for calls, phis and terminators.
void read_instruction(Context& c);

void read_constant(Context& c);
void read_global_variable(Context& c);
void read_local_variable(Context& c);

void read_arithmetic(Context& c);
void read_atomic(Context& c);
void read_barrier(Context& c);
void read_bit_operation(Context& c);
void read_composite(Context& c);
void read_conversion(Context& c);
void read_derivative(Context& c);
void read_image_operation(Context& c);
void read_integer_dot(Context& c);
void read_texel_pointer(Context& c);
void read_memory_operation(Context& c);
void read_relation(Context& c);
void read_subgroup_operation(Context& c);

/// Whether a global variable's initializer is no constant of the IR: an address, or a constant that
/// is still to be specialized. The entry point then stores it.
bool needs_initial_store(const Context& c, Instruction variable);

/// The current instruction's operands start after the number.
void read_glsl_std(Context& c, uint32_t number);

} // namespace halfpipe::spirv
