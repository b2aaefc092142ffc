#pragma once

#include "compiler/nir/analysis/dominance.h"
#include "compiler/nir/analysis/nesting.h"

namespace halfpipe::nir {

/// A loop repeats at most `repeats` times: the next time that it reaches `branch`, the condition
/// is `condition`, and that arm does not lead to the back edge.
struct TripCount {
   uint32_t repeats = 0;
   ConstructId branch;
   bool condition = false;
};

/// Finds trip counts by running the loop's counters, so any arithmetic on constants will do.
class TripCounter {
public:
   TripCounter(const Shader& shader, const Nesting& nesting);

   /// None if the loop might repeat more than `limit` times.
   std::optional<TripCount> count(ConstructId loop, uint32_t limit);

private:
   using Known = std::optional<uint64_t>;

   void find_guards(ConstructId loop);
   void find_slice(ConstructId loop);
   Known known(Value value) const;
   Known compute(const Instr& alu) const;

   const Shader& shader_;
   const Nesting& nesting_;
   const Dominance dominance_;
   std::vector<TripCount> guards_; ///< The ifs that every repeating iteration passes one way.
   std::vector<Value> counters_;   ///< The phis that their conditions depend on.
   std::vector<Value> slice_;      ///< The ALU instructions that they depend on, in order.
   IdVector<Value, ConstructId> sliced_for_;
   IdVector<Value, Known> values_;
   ConstructId loop_;
};

} // namespace halfpipe::nir
