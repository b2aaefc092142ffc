// A minimum cut follows from a maximum flow. Once no more can flow from the source to the sink, the
// nodes that could still send flow to the sink are the wide side.
//
// The edges from the source and to the sink are not stored. Each node has their difference instead:
// a *supply* if it is positive, and a *demand* if it is negative. For each node with a demand, a
// breadth-first search goes backwards to the nearest supply, and flow is sent along that path.
//
// An operation that gains from 16 bits has a supply. Most do, so a search that succeeds is short. A
// search that fails has found nodes that can reach the sink and that no supply can reach. No later
// flow passes through them, so they are labelled wide at once, and never searched again. The total
// time is close to linear.

#include "compiler/nir/precision/min_cut.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::nir {

void MinCut::add_edge(Node from, Node to, Cost capacity)
{
   nodes_[to].first_in = edges_.add({capacity, from, nodes_[to].first_in});
}

void MinCut::charge(Node from, Node to, Cost cost)
{
   if (!cost || from == to || from == wide || to == narrow)
      return;
   if (from == narrow && to == wide) {
      assert(cost < infinite);
   } else if (from == narrow || to == wide) {
      Cost& supply = nodes_[from == narrow ? to : from].supply;
      supply = std::clamp(from == narrow ? supply + cost : supply - cost, -infinite, infinite);
   } else {
      add_edge(from, to, cost);
      add_edge(to, from, 0);
   }
}

MinCut::Node MinCut::any_of(std::span<const Node> nodes)
{
   if (std::ranges::find(nodes, narrow) != nodes.end())
      return narrow;
   Node result = wide;
   bool is_new = false;
   for (const Node node : nodes) {
      if (node == wide || node == result)
         continue;
      if (result == wide) {
         result = node;
         continue;
      }
      if (!std::exchange(is_new, true)) {
         const Node first = std::exchange(result, add_node());
         require(first, result);
      }
      require(node, result);
   }
   return result;
}

MinCut::Node MinCut::all_of(std::span<const Node> nodes)
{
   if (std::ranges::find(nodes, wide) != nodes.end())
      return wide;
   Node result = narrow;
   bool is_new = false;
   for (const Node node : nodes) {
      if (node == narrow || node == result)
         continue;
      if (result == narrow) {
         result = node;
         continue;
      }
      if (!std::exchange(is_new, true)) {
         const Node first = std::exchange(result, add_node());
         require(result, first);
      }
      require(result, node);
   }
   return result;
}

/// Gives an infinite demand to each node that a chain of requirements forces to be wide. This only
/// saves time. Without it, each supply on the chain would need its own path to the far end.
void MinCut::spread_required_wide()
{
   const auto is_required_wide = [&](Node node) { return nodes_[node].supply < -infinite / 2; };
   for (const Node node : nodes_.keys()) {
      if (is_required_wide(node))
         reached_.push_back(node);
   }
   while (!reached_.empty()) {
      const Node node = reached_.back();
      reached_.pop_back();
      for (EdgeId edge = nodes_[node].first_in; edge; edge = edges_[edge].next_in) {
         const Node from = edges_[edge].from;
         if (edges_[edge].capacity == infinite && !is_required_wide(from)) {
            nodes_[from].supply = -infinite;
            reached_.push_back(from);
         }
      }
   }
}

/// The nearest node with a supply that can send flow to `sink`, or none. Leaves the nodes that it
/// has searched in `reached_`.
MinCut::Node MinCut::find_supply(Node sink)
{
   nodes_[sink].search = ++searches_;
   reached_.assign(1, sink);
   for (size_t next = 0; next < reached_.size(); ++next) {
      for (EdgeId edge = nodes_[reached_[next]].first_in; edge; edge = edges_[edge].next_in) {
         const Node node = edges_[edge].from;
         NodeData& data = nodes_[node];
         if (!edges_[edge].capacity || data.search == searches_ || data.is_wide)
            continue;
         data.search = searches_;
         data.toward_sink = edge;
         if (data.supply > 0)
            return node;
         reached_.push_back(node);
      }
   }
   return {};
}

/// Sends as much as it can along the path that find_supply() found.
void MinCut::augment(Node source, Node sink)
{
   const auto for_each_edge = [&](auto visit) {
      for (Node node = source; node != sink; node = edges_[reverse(nodes_[node].toward_sink)].from)
         visit(nodes_[node].toward_sink);
   };
   Cost flow = std::min(nodes_[source].supply, -nodes_[sink].supply);
   for_each_edge([&](EdgeId edge) { flow = std::min(flow, edges_[edge].capacity); });
   assert(flow > 0);
   for_each_edge([&](EdgeId edge) {
      edges_[edge].capacity -= flow;
      edges_[reverse(edge)].capacity += flow;
   });
   nodes_[source].supply -= flow;
   nodes_[sink].supply += flow;
}

void MinCut::solve()
{
   spread_required_wide();
   for (const Node sink : nodes_.keys()) {
      while (nodes_[sink].supply < 0 && !nodes_[sink].is_wide) {
         if (const Node source = find_supply(sink)) {
            augment(source, sink);
         } else {
            for (const Node node : reached_) {
               assert(nodes_[node].supply <= 0);
               nodes_[node].is_wide = true;
            }
         }
      }
   }
}

} // namespace halfpipe::nir
