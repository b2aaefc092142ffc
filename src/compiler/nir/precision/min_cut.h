// Labels each node of a graph *narrow* or *wide*, at the least total cost.
//
// Every cost has one form: it is paid if a given node is narrow and another is wide. Draw that as
// an edge from the first node to the second, with the cost as its capacity. A labelling then *cuts*
// the graph in two, and costs the sum of the edges that lead from the narrow side to the wide side.
// So the best labelling is a minimum cut, between two nodes whose labels are fixed: the source
// `narrow` and the sink `wide`.
//
//    charge(narrow, a, 3)      a costs 3 if it is wide
//    charge(a, b, 2)           a narrow a with a wide b costs 2
//    charge(b, wide, 5)        b costs 5 if it is narrow
//
//    narrow --3--> a --2--> b --5--> wide
//
// The cheapest cut is the middle edge, which makes a narrow and b wide. A constraint is an edge of
// infinite capacity, which no minimum cut crosses.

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
   /// Requires that `to` is narrow if `from` is. No chain of requirements may lead from `narrow` to
   /// `wide`, since no labelling could meet it.
   void require(Node from, Node to) { charge(from, to, infinite); }

   // These two let one cost depend on a whole set of nodes, and still be paid only once.

   /// A node that must be narrow if any of these is. Use it as the `from` of a charge.
   Node any_of(std::span<const Node> nodes);
   /// A node that must be wide if any of these is. Use it as the `to` of a charge.
   Node all_of(std::span<const Node> nodes);

   /// Of equally cheap labellings, finds the one with the most narrow nodes.
   void solve();
   bool is_narrow(Node node) const { return !nodes_[node].is_wide; }

private:
   static constexpr Cost infinite = Cost{1} << 50;

   using EdgeId = Id<struct CutEdgeTag>;

   struct NodeData {
      /// The remaining capacity of its edge from the source, less that of its edge to the sink.
      Cost supply = 0;
      EdgeId first_in;     ///< The list of edges that end here.
      EdgeId toward_sink;  ///< The edge by which the latest search reached it.
      uint32_t search = 0; ///< The number of that search.
      bool is_wide = false;
   };
   /// Edges come in pairs, each the reverse of the other.
   struct Edge {
      Cost capacity = 0; ///< What the flow so far has left of it.
      Node from;
      EdgeId next_in;
   };

   static EdgeId reverse(EdgeId edge) { return EdgeId(edge.index ^ 1); }

   void add_edge(Node from, Node to, Cost capacity);
   void spread_required_wide();
   Node find_supply(Node sink);
   void augment(Node source, Node sink);

   IdVector<Node, NodeData> nodes_ = [] {
      IdVector<Node, NodeData> fixed(2);
      fixed[wide].is_wide = true;
      return fixed;
   }();
   IdVector<EdgeId, Edge> edges_;
   std::vector<Node> reached_;
   uint32_t searches_ = 0;
};

} // namespace halfpipe::nir
