// What limits the order of each block's instructions, and what each does to register pressure.
// Nodes are numbered through the whole function in the order that it had, so every edge goes up.

#pragma once

#include "adreno/compiler/liveness.h"

namespace halfpipe::adreno {

using NodeId = uint32_t;

class Dependences {
public:
   struct Edge {
      NodeId node = 0;
      uint8_t delay = 0;    ///< Slots between the two.
      bool awaited = false; ///< The later one needs the earlier one's sync flag.
   };

   /// A value as one block sees it.
   struct Local {
      Value value;
      uint8_t units = 0;
      bool live_out = false;
      bool from_outside = false; ///< It is there when the block begins.
   };

   struct Node {
      InstrId instr;
      int16_t written = 0; ///< Units of its results, with those that nothing reads.
      int16_t unread = 0;
      uint32_t first_predecessor = 0;
      uint32_t first_read = 0;
   };

   struct Region {
      NodeId begin = 0;
      NodeId end = 0;
      uint32_t first_local = 0;
      uint32_t end_local = 0;
      int entry_pressure = 0;
      int unread_inputs = 0; ///< Units that are taken at the very start, and then free.
   };

   Dependences(const Function& function, const Liveness& liveness);

   uint32_t size() const { return nodes.size() - 1; }
   std::span<const Edge> predecessors(NodeId node) const
   {
      return {edges_.data() + nodes[node].first_predecessor,
              edges_.data() + nodes[node + 1].first_predecessor};
   }
   std::span<const Edge> successors(NodeId node) const { return successors_[node]; }
   /// The locals that a node reads, each once.
   std::span<const uint32_t> reads(NodeId node) const
   {
      return {reads_.data() + nodes[node].first_read, reads_.data() + nodes[node + 1].first_read};
   }
   std::span<const NodeId> readers(uint32_t local) const { return readers_[local]; }

   std::vector<Node> nodes; ///< With one more at the end, to close the last one's lists.
   std::vector<Local> locals;
   IdVector<BlockId, Region> regions;

private:
   class Builder;

   std::vector<Edge> edges_;
   std::vector<uint32_t> reads_;
   Buckets<Edge> successors_;
   Buckets<NodeId> readers_;
};

/// For each block, its nodes in some order, at the places that its region has.
using Order = std::vector<NodeId>;

void apply_order(Function& function, const Dependences& graph, const Order& order);

} // namespace halfpipe::adreno
