// What 16 bits would mean for each instruction. This is the one table of what may be narrowed.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// What a 32-bit value holds, which decides how it is narrowed and widened.
enum class NumberKind : uint8_t {
   Unknown,
   Float,
   Int,
   Uint,
   Integer, ///< Of unknown sign, as the result of iadd is. It can be narrowed, but not widened.
};

inline bool is_integer(NumberKind kind)
{
   return kind > NumberKind::Float;
}

/// How an instruction relates to 16 bits.
enum class Role : uint8_t {
   /// Always has 32-bit operands and results, relaxed or not: bit casts, packing, frexp, carries,
   /// wide multiplies, bit counts and searches, atomics, size queries, derivatives, depth, and all
   /// else that is not below.
   Fixed,
   Modifier,    ///< fneg and fabs, which are free at either width.
   Arithmetic,  ///< Rounds or wraps, so it narrows only if it is relaxed.
   Exact,       ///< Gives the same result at either width, if its operands fit 16 bits.
   Selection,   ///< Exact, and narrowing its operands equals narrowing its result: fmin, fsat.
   Copy,        ///< A selection that takes any kind of number: phi and bcsel.
   EitherWidth, ///< Can give either width from the same operands: conversions, inputs, images.
   Sample,      ///< Likewise, and its operands may be narrow too, all or none.
   Colour,      ///< A store to an attachment, whose components have one width.
   Widening,    ///< A conversion from 16 to 32 bits that is already there.
   Narrowing,   ///< Likewise from 32 to 16 bits.
};

struct Behaviour {
   Role role = Role::Fixed;
   NumberKind result = NumberKind::Unknown;
   NumberKind operands = NumberKind::Unknown;
   bool converts_result = false; ///< The hardware writes the other width at no cost.
};

Behaviour behaviour_of(const Shader& shader, const Instr& instr);

bool is_interpolated_input(const Shader& shader, const Instr& instr);

/// Whether a variable or the source fixes the sizes of an instruction. Choosing 16 bits for it then
/// puts a conversion beside it, which a later compiler is expected to fold.
bool has_declared_sizes(const Shader& shader, const Instr& instr);

/// An instruction's *operands* are the sources that narrow with it. They are its 32-bit sources
/// from this index on, which leaves out a texture and a sampler.
unsigned first_operand(const Instr& instr);

/// The opcode that gives a 16-bit result.
Op narrow_opcode(Op op);

} // namespace halfpipe::nir
