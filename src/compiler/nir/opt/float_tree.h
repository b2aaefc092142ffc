// Reads a tree of float adds and multiplies as a polynomial.

#pragma once

#include "compiler/nir/opt/polynomial.h"

namespace halfpipe::nir {

/// A negation, or an add or a multiply that may be regrouped.
inline bool is_arithmetic(const Instr& instr)
{
   return instr.op == Op::fneg ||
          ((instr.op == Op::fadd || instr.op == Op::fmul) && instr.flags.has(Flag::Reassociate));
}

/// What is known of each value before anything changes.
class FloatFacts {
public:
   FloatFacts(const Shader& shader, std::span<const BlockId> blocks);

   bool varies(Value value) const { return facts_[value].varies; }
   bool has_one_use(Value value) const { return facts_[value].uses == 1; }
   /// x - floor(x) stays within [0, 1] only if both read the very same x.
   bool is_rounded(Value value) const { return facts_[value].is_rounded; }
   /// The multiply that becomes one instruction with an add of `value`, if any.
   const Instr* fusable_product(Value value) const;

   Surroundings surroundings;

private:
   struct Fact {
      uint8_t uses = 0; ///< Up to 2.
      bool varies = false;
      bool is_rounded = false;
   };

   void note(Value value, const Instr& instr);
   uint32_t ready_time(const Instr& instr) const;

   const Shader& shader_;
   IdVector<Value, Fact> facts_;
};

/// The root and the arithmetic in its block that nothing else uses.
class FloatTree {
public:
   FloatTree(const Shader& shader, const FloatFacts& facts, Coefficients& coefficients, Value root);

   Polynomial terms;
   Flags flags = float_freedoms | Flag::Relaxed; ///< What all its instructions permit.
   SmallVector<Value, 16> nodes;
   uint32_t instructions = 0; ///< What the nodes cost, once multiply-adds are formed.

private:
   struct Part {
      Value value;
      Coefficient coefficient;
   };

   bool can_enter(Value value) const;
   void enter(Value value);
   void expand(Part part);
   void expand_product(const Part& part);

   const Shader& shader_;
   const FloatFacts& facts_;
   Coefficients& coefficients_;
   Value root_;
   SmallVector<Part, 16> pending_;
};

/// Whether a sum may be multiplied out. In 16 bits, (x - 2000) * 100 is in range where x * 100 is
/// not.
inline bool may_distribute(Coefficient coefficient, const Instr& sum)
{
   return coefficient.is_unit() || (sum.bit_size == 32 && !sum.flags.has(Flag::Relaxed));
}

} // namespace halfpipe::nir
