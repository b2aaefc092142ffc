// Finds which values and branches are *divergent*: they may differ between the invocations of a
// subgroup that run an instruction together. All others are *uniform*. The analysis is
// conservative, so it may call a uniform value divergent, but never the reverse.
//
// A value is divergent if its instruction is, such as an input, or if one of its sources is.
// Control flow adds two more causes. A phi is divergent if invocations may reach it by different
// edges. A value from a loop is divergent after it if invocations may leave in different
// iterations:
//
//    loop {
//       i = phi(0, i + 1)         uniform: all that are still in the loop have the same i
//       if (i == input) break     a divergent exit
//    }
//    use i                        divergent

#pragma once

#include "compiler/nir/analysis/nesting.h"

namespace halfpipe::nir {

class Divergence {
public:
   explicit Divergence(const Shader& shader);

   const Nesting& nesting() const { return nesting_; }

   /// Whether the value may differ where it is defined, or at any of its uses.
   bool is_divergent(Value value) const { return values_[value] != Variation::None; }

   /// Whether it may differ for a use in `block`. What is uniform inside a loop is divergent after
   /// a divergent exit, since each invocation keeps the value of its own last iteration.
   bool is_divergent_at(Value value, BlockId block) const
   {
      const BlockId home = shader_[value].block;
      return values_[value] == Variation::Everywhere ||
             (home && nesting_.position(block) >= blocks_[home].uniform_until);
   }

   /// Whether invocations may take different arms of an if.
   bool has_divergent_condition(ConstructId branch) const
   {
      return is_divergent_at(shader_[branch].condition, nesting_.before(branch));
   }

   /// Whether invocations that enter together may leave by different edges or in different
   /// iterations, so that some wait at the block after it. A loop also counts if a divergent break
   /// leaves it for a construct further out.
   bool is_divergent(ConstructId construct) const { return constructs_[construct]; }

   /// For a block that ends in a break: whether others may still be inside the construct it leaves.
   bool has_divergent_break(BlockId block) const
   {
      return blocks_[block].diverged_depth >
             nesting_.depth(shader_[shader_[block].exit.construct].after);
   }

private:
   class Sweep;

   enum class Variation : uint8_t { None, AfterLoop, Everywhere };

   struct BlockFacts {
      /// The position after the innermost divergent loop around the block.
      uint32_t uniform_until = UINT32_MAX;
      /// The depth of the innermost construct in which invocations have diverged by now, or 0.
      uint32_t diverged_depth = 0;
   };

   const Shader& shader_;
   Nesting nesting_;
   IdVector<Value, Variation> values_;
   IdVector<BlockId, BlockFacts> blocks_;
   IdVector<ConstructId, uint8_t> constructs_;
};

} // namespace halfpipe::nir
