// Register *pressure* is the number of register units that are live at a program point. It depends
// on the order of the instructions. Counted in values:
//
//    a = ldg        1             a = ldg        1
//    b = ldg        2             b = ldg        2
//    c = ldg        3      ->     x = add a b    1
//    x = add a b    2             c = ldg        2
//    y = add x c    1             y = add x c    1
//
// The *minimum-pressure order* is the legal order with the lowest peak that a few heuristics find.
// It is never worse than the order given, but need not be the true minimum. Its peak sets the
// smallest register budget. The scheduler also falls back on it wherever hiding latency would
// exceed the budget.

#pragma once

#include "adreno/compiler/dependence_graph.h"

namespace halfpipe::adreno {

struct MinPressureOrder {
   Order order;
   int peak = 0; ///< In register units, over all blocks.
};

/// Stops improving a block once its peak is `good_enough` or lower.
MinPressureOrder min_pressure_order(const DependenceGraph& graph, int good_enough);

/// Measures the pressure of one block under a given order.
class PressureMeter {
public:
   explicit PressureMeter(const DependenceGraph& graph)
      : graph_(graph), remaining_uses_(graph.locals.size())
   {
   }

   /// Returns the peak.
   int measure(const DependenceGraph::Region& region, std::span<const NodeId> order);
   /// The pressure just after each instruction of the order that was measured last.
   std::vector<int>& profile() { return profile_; }

private:
   const DependenceGraph& graph_;
   std::vector<uint32_t> remaining_uses_;
   std::vector<int> profile_;
};

} // namespace halfpipe::adreno
