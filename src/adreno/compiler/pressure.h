// An order that needs few registers. It sets the register budget, and is the order that the
// scheduler falls back on wherever hiding latency would exceed that budget.

#pragma once

#include "adreno/compiler/dependences.h"

namespace halfpipe::adreno {

struct LeanOrder {
   Order order;
   int peak = 0; ///< In halves.
};

/// Stops trying for a block once its peak is `good_enough`.
LeanOrder order_for_pressure(const Dependences& graph, int good_enough);

/// The units in use just after each instruction of `order`, which is one region's.
class PressureMeter {
public:
   explicit PressureMeter(const Dependences& graph) : graph_(graph), unread_(graph.locals.size()) {}

   /// Returns the peak.
   int measure(const Dependences::Region& region, std::span<const NodeId> order);
   std::vector<int>& profile() { return profile_; }

private:
   const Dependences& graph_;
   std::vector<uint32_t> unread_;
   std::vector<int> profile_;
};

} // namespace halfpipe::adreno
