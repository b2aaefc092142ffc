// What 16 bits would mean for each instruction. This is the one table of what may be narrowed.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// What a 32-bit value holds, which decides how it is narrowed and widened.
enum class Number : uint8_t {
   Unknown,
   Float,
   Int,
   Uint,
   Integer, ///< Of unknown sign, as the result of iadd is. It can be narrowed, but not widened.
};

inline bool is_integer(Number number)
{
   return number > Number::Float;
}

enum class Role : uint8_t {
   /// Reads and gives 32 bits, relaxed or not: bit casts, packing, frexp, carries, wide multiplies,
   /// bit counts and searches, atomics, size queries, derivatives, depth, and all else not below.
   Fixed,
   Modifier,   ///< fneg and fabs, which are free at either width.
   Arithmetic, ///< Rounds or wraps, so it narrows only if it is relaxed.
   Exact,      ///< Gives the same result at either width, if its operands fit.
   Selection,  ///< Exact, and gives the same whether its operands or its result are narrowed.
   Copy,       ///< A selection that takes any kind of number: phi and bcsel.
   Producer,   ///< Gives either width from the same operands: conversions, inputs and images.
   Sample,     ///< A producer whose operands may be narrow too, all or none.
   Colour,     ///< A store to an attachment, whose components have one width.
   Widening,
   Narrowing,
};

struct Behaviour {
   Role role = Role::Fixed;
   Number result = Number::Unknown;
   Number operands = Number::Unknown;
   bool converts_result = false; ///< The hardware writes the other width at no cost.
};

Behaviour behaviour_of(const Shader& shader, const Instr& instr);

/// The sources that have the width of the operation are the 32-bit ones from this one on.
unsigned first_operand(const Instr& instr);

/// The opcode that gives a 16-bit result.
Op narrow_opcode(Op op);

} // namespace halfpipe::nir
