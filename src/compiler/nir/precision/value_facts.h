// What the narrowing pass knows of each value before it weighs any cost.

#pragma once

#include "compiler/nir/precision/roles.h"

namespace halfpipe::nir {

struct ValueFacts : Behaviour {
   /// The shader permits a 16-bit result. On a comparison or a colour, it permits 16-bit operands.
   bool relaxed = false;
   bool is_32_bit = false; ///< Before the pass.
   bool per_draw = false;  ///< The preamble can compute it, and convert it.
   /// The value under its modifiers. A use of fneg(x) is a use of x.
   Value base;

   /// Whether narrowing may change the value. Then, if any use sees the rounded value, all must. A
   /// relaxed integer fits 16 bits, so it loses nothing.
   bool rounds() const { return relaxed && result == NumberKind::Float; }
};

struct ShaderFacts {
   std::vector<Value> order; ///< Phis and instructions, in program order.
   IdVector<Value, ValueFacts> values;

   const ValueFacts& operator[](Value value) const { return values[value]; }
};

ShaderFacts gather_facts(const Shader& shader, std::span<const BlockId> blocks);

/// Calls `visit` with each source that has the width of the operation.
template <typename Visit>
void for_each_operand(const Shader& shader, const Instr& instr, Visit visit)
{
   for (const Value source : instr.sources().subspan(first_operand(instr))) {
      if (shader[source].bit_size == 32)
         visit(source);
   }
}

} // namespace halfpipe::nir
