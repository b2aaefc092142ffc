// A kernel declares no constructs, so its loops are found from its back edges, and a loop with
// several entries is first given a single one.

#include "compiler/spirv/flow_graph.h"
#include "util/bit_set.h"

namespace halfpipe::spirv {

/// Inner loops come later in the order, so they are found first, and then stepped over whole.
void FlowGraph::find_natural_loops()
{
   std::vector<NodeId> pending;
   const auto add_predecessors = [&](NodeId id, bool by_back_edges) {
      for (EdgeId in = nodes_[id].last_in; in; in = edges_[in.index].previous_in) {
         if (is_back(edges_[in.index]) == by_back_edges)
            pending.push_back(edges_[in.index].from);
      }
   };
   for (auto header = sorted_.rbegin(); header != sorted_.rend(); ++header) {
      add_predecessors(*header, true);
      while (!pending.empty()) {
         NodeId outermost = pending.back();
         pending.pop_back();
         for (; nodes_[outermost].enclosing_loop; outermost = nodes_[outermost].enclosing_loop)
            work_.charge(1);
         if (outermost == *header)
            continue;
         nodes_[outermost].enclosing_loop = *header;
         add_predecessors(outermost, false);
      }
   }
}

/// If the dominator of a node is in a loop and the node is not, the node is placed after that loop.
void FlowGraph::hoist_out_of_loops(Node& node)
{
   const Node& dominator = nodes_[node.dominator];
   NodeId loop = dominator.is_loop() ? node.dominator : dominator.enclosing_loop;
   const bool only_breaks = node.num_entries == 1 && !node.is_loop() &&
                            node.exit == Node::Exit::Jump && node.block && is_empty(*node.block) &&
                            !is_back(edges(node)[0]);
   if (only_breaks) {
      node.enclosing_loop = loop;
      return;
   }
   for (; loop && loop != node.enclosing_loop; loop = nodes_[loop].enclosing_loop) {
      work_.charge(1);
      node.owner = loop;
      node.follows_loop = true;
   }
}

/// Makes an irreducible loop reducible. Every edge to one of its entries is redirected to a new
/// node, the dispatcher, which switches to the entry that was meant. The dispatcher then dominates
/// the loop.
void FlowGraph::add_dispatcher(NodeId header)
{
   BitSet in_loop(nodes_.size());
   std::vector<NodeId> members{header};
   in_loop.insert(header.index);
   const auto for_each_predecessor = [&](NodeId id, auto visit) {
      for (EdgeId in = nodes_[id].last_in; in; in = edges_[in.index].previous_in)
         visit(edges_[in.index].from);
   };
   for (size_t i = 0; i < members.size(); ++i) {
      for_each_predecessor(members[i], [&](NodeId from) {
         if (nodes_[from].order > nodes_[header].order && in_loop.insert(from.index))
            members.push_back(from);
      });
   }

   const NodeId dispatcher(nodes_.size());
   BitSet is_entry(nodes_.size());
   for (const NodeId member : members) {
      for_each_predecessor(member, [&](NodeId from) {
         if (!in_loop.contains(from.index))
            is_entry.insert(member.index);
      });
   }

   // An entry may itself be a dispatcher, and then stands for several destinations.
   const auto first_edge = static_cast<uint32_t>(edges_.size());
   BitSet has_case(nodes_.size());
   for (uint32_t i = 0; i < first_edge; ++i) {
      const Edge edge = edges_[i];
      if (!is_entry.contains(edge.to.index))
         continue;
      edges_[i].to = dispatcher;
      nodes_[edge.to].is_dispatched = true;
      if (has_case.insert(edge.destination.index))
         edges_.push_back({dispatcher, edge.to, edge.destination, edge.destination.index});
   }
   nodes_.add({.exit = Node::Exit::Switch,
               .first_edge = first_edge,
               .num_edges = static_cast<uint32_t>(edges_.size() - first_edge)});
}

} // namespace halfpipe::spirv
