// The dependence graph: which orders of a block's instructions are legal, and what each instruction
// does to register pressure. It is built once, and every scheduling attempt works from it.
//
// A node is an instruction. An edge says that one must come before another, for one of four
// reasons:
//
//  - The second uses a result of the first. The edge holds the delay, or needs a sync flag.
//  - The second defines a value in a web or in a fixed register, and the first defines or uses the
//    previous value of that register. This keeps the two live ranges apart in every legal order.
//  - They access the same kind of memory, and one of them writes.
//  - The second is the block's branch, which must stay last.
//
// If i and j share a register, then:
//
//    0:  x = mul i i
//    1:  y = rcp x            after 0, with a delay of 6 slots
//    2:  j = add i 1          after 0, which must read i before it is overwritten
//    3:  z = add y j          after 1, with (ss); after 2, with a delay of 3 slots
//
// Nodes are numbered through the whole function in its present order. So every edge leads to a
// higher number, and no edge leaves its block.

#pragma once

#include "adreno/compiler/delays.h"
#include "adreno/compiler/liveness.h"

namespace halfpipe::adreno {

using NodeId = uint32_t;

class DependenceGraph {
public:
   struct Edge {
      NodeId node = 0;
      uint8_t delay = 0;       ///< Slots between the two.
      bool needs_sync = false; ///< The later one needs the earlier one's sync flag.
   };

   /// A value that a block defines or uses. Each block has its own Local for it, so that a pass can
   /// keep what it knows about one block's values in a dense range of an array.
   struct Local {
      Value value;
      uint8_t units = 0;
      bool live_out = false;
      bool defined_at_entry = false; ///< It is live-in, a phi or an input.
   };

   struct Node {
      InstrId instr;
      int16_t result_units = 0; ///< Register units of all its results.
      int16_t unused_units = 0; ///< Of those, the ones that are free again at once.
      uint32_t first_predecessor = 0;
      uint32_t first_use = 0;
   };

   /// The nodes and the locals of one block.
   struct Region {
      NodeId begin = 0;
      NodeId end = 0;
      uint32_t first_local = 0;
      uint32_t end_local = 0;
      int entry_pressure = 0;     ///< Register units that are live before the first instruction.
      int unused_entry_units = 0; ///< Unused phis and inputs, which add to that for one point.
   };

   DependenceGraph(const Function& function, const Liveness& liveness, const Delays& delays);

   uint32_t size() const { return nodes.size() - 1; }
   std::span<const Edge> predecessors(NodeId node) const
   {
      return {edges_.data() + nodes[node].first_predecessor,
              edges_.data() + nodes[node + 1].first_predecessor};
   }
   std::span<const Edge> successors(NodeId node) const { return successors_[node]; }
   /// The locals that a node uses, each once.
   std::span<const uint32_t> uses(NodeId node) const
   {
      return {uses_.data() + nodes[node].first_use, uses_.data() + nodes[node + 1].first_use};
   }
   std::span<const NodeId> users(uint32_t local) const { return users_[local]; }

   std::vector<Node> nodes; ///< With one more at the end, to close the last one's lists.
   std::vector<Local> locals;
   IdVector<BlockId, Region> regions;

private:
   class Builder;

   std::vector<Edge> edges_;
   std::vector<uint32_t> uses_;
   Buckets<Edge> successors_;
   Buckets<NodeId> users_;
};

/// A permutation of all nodes. Those of a block stay within its region's `begin` and `end`.
using Order = std::vector<NodeId>;

void apply_order(Function& function, const DependenceGraph& graph, const Order& order);

} // namespace halfpipe::adreno
