// The bounds that the branches around a block put on integers. Inside `if (i < 8)`, i is at most 7.
// If i is a loop's counter, and only counts up where that holds, it cannot wrap. So it is also at
// least what it started as.

#pragma once

#include "compiler/nir/analysis/dominance.h"
#include "compiler/nir/rules/ranges.h"

namespace halfpipe::nir {

class BranchBounds final : private LocalBounds {
public:
   BranchBounds(const Shader& shader, const Dominance& dominance)
      : shader_(shader), dominance_(dominance)
   {
   }

   /// Notes that `condition` is `truth` in the blocks that `arm` dominates.
   void learn(const Instr& condition, bool truth, BlockId arm);

   /// What the bounds make of an instruction where it stands: 1 or 0 for a comparison that they
   /// decide, and the index of the source that a minimum or a maximum always takes.
   std::optional<bool> decide(const Instr& instr);

private:
   struct Bound {
      BlockId arm;
      int64_t min = 0;
      int64_t max = 0;
      Value above; ///< If any, a value that is larger when both are read as unsigned.
   };

   IntegerRange tighten(Value value, IntegerRange range) const override;
   IntegerRange range_of(Value value) const { return integer_range(shader_, value, *this); }
   std::span<const Bound> bounds_of(Value value) const;
   bool holds_here(const Bound& bound) const;
   bool is_within_length(Value index, Value last) const;
   std::optional<int64_t> start_of_counter(Value value, Bound bound) const;
   void add(Value value, Bound bound);

   const Shader& shader_;
   const Dominance& dominance_;
   /// The latest few for each value, so that a question takes constant time.
   IdVector<Value, uint32_t> list_of_; ///< An index into `lists_`, plus one.
   std::vector<std::array<Bound, 4>> lists_;
   BlockId here_;
};

} // namespace halfpipe::nir
