// Maximum flow by shortest augmenting paths, searched backwards from each node with an edge to the
// sink. Nearly every operation has an edge from the source, so a search that succeeds is short, and
// never leaves its connected region. One that fails settles all that it has reached, for good.

#include "compiler/nir/precision/min_cut.h"

#include <algorithm>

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

/// Otherwise all the supply along a chain of requirements would travel to its end, a node at a
/// time.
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

/// The nearest node with supply that can send some to `sink`, or none.
MinCut::Node MinCut::find_supply(Node sink)
{
   nodes_[sink].search = ++searches_;
   reached_.assign(1, sink);
   for (size_t next = 0; next < reached_.size(); ++next) {
      for (EdgeId edge = nodes_[reached_[next]].first_in; edge; edge = edges_[edge].next_in) {
         const Node node = edges_[edge].from;
         Vertex& vertex = nodes_[node];
         if (!edges_[edge].capacity || vertex.search == searches_ || vertex.settled_wide)
            continue;
         vertex.search = searches_;
         vertex.toward_sink = edge;
         if (vertex.supply > 0)
            return node;
         reached_.push_back(node);
      }
   }
   return {};
}

void MinCut::augment(Node source, Node sink)
{
   const auto for_each_edge = [&](auto visit) {
      for (Node node = source; node != sink; node = edges_[reverse(nodes_[node].toward_sink)].from)
         visit(nodes_[node].toward_sink);
   };
   Cost flow = std::min(nodes_[source].supply, -nodes_[sink].supply);
   for_each_edge([&](EdgeId edge) { flow = std::min(flow, edges_[edge].capacity); });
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
      while (nodes_[sink].supply < 0 && !nodes_[sink].settled_wide) {
         if (const Node source = find_supply(sink)) {
            augment(source, sink);
         } else {
            for (const Node node : reached_)
               nodes_[node].settled_wide = true;
         }
      }
   }
}

} // namespace halfpipe::nir
