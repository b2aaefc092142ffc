// Labels nodes narrow or wide at the least total cost, where each cost is paid if one given node is
// narrow and another is wide. That is a minimum cut, with the narrow nodes on the source's side.

#pragma once

#include "util/id.h"

#include <span>

namespace halfpipe::nir {

class MinCut {
public:
   using Node = Id<struct CutNodeTag>;
   using Cost = int64_t;

   /// Two nodes whose labels are fixed.
   static constexpr Node wide{0};
   static constexpr Node narrow{1};

   Node add_node() { return nodes_.add({}); }

   /// Adds `cost` to every labelling in which `from` is narrow and `to` is wide.
   void charge(Node from, Node to, Cost cost);
   /// Rules those labellings out. No chain of these may lead from `narrow` to `wide`.
   void require(Node from, Node to) { charge(from, to, infinite); }

   /// A node that must be narrow if any of these is.
   Node any_of(std::span<const Node> nodes);
   /// A node that may be narrow only if all of these are.
   Node all_of(std::span<const Node> nodes);

   /// Of equally cheap labellings, finds the one with the most narrow nodes.
   void solve();
   bool is_narrow(Node node) const { return !nodes_[node].settled_wide; }

private:
   static constexpr Cost infinite = Cost{1} << 50;

   using EdgeId = Id<struct CutEdgeTag>;

   struct Vertex {
      Cost supply = 0; ///< What is left of its edge from the source; if negative, to the sink.
      EdgeId first_in;
      EdgeId toward_sink; ///< In the search that last reached it.
      uint32_t search = 0;
      bool settled_wide = false;
   };
   /// Edges come in pairs, each the reverse of the other.
   struct Edge {
      Cost capacity = 0;
      Node from;
      EdgeId next_in;
   };

   static EdgeId reverse(EdgeId edge) { return EdgeId(edge.index ^ 1); }

   void add_edge(Node from, Node to, Cost capacity);
   void spread_required_wide();
   Node find_supply(Node sink);
   void augment(Node source, Node sink);

   IdVector<Node, Vertex> nodes_ = [] {
      IdVector<Node, Vertex> fixed(2);
      fixed[wide].settled_wide = true;
      return fixed;
   }();
   IdVector<EdgeId, Edge> edges_;
   std::vector<Node> reached_;
   uint32_t searches_ = 0;
};

} // namespace halfpipe::nir
