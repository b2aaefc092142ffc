// Decides where each block of a function goes in the IR's tree of ifs, loops and scopes.
//
// The method is Norman Ramsey's ("Beyond Relooper", ICFP 2022). A block that one edge leads to is
// placed where that edge is taken. Any other is a *follower* of its immediate dominator: it stands
// after a construct around the dominator's code, and its edges become breaks from that construct.
// A merge instruction adds an edge from its header that is never taken, which makes the header the
// dominator, so that invocations rejoin where Vulkan says they do.

#pragma once

#include "compiler/spirv/module.h"
#include "compiler/spirv/size_limits.h"
#include "util/id.h"

namespace halfpipe::spirv {

using NodeId = Id<struct NodeTag>;
using EdgeId = Id<struct EdgeTag>;

struct Edge {
   NodeId from;
   NodeId to;
   NodeId destination;   ///< `to`, or where the dispatcher that it leads to goes on to.
   uint64_t literal = 0; ///< Of a switch's case.
   EdgeId previous_in;   ///< Another edge to the same node, from one that comes no later.
};

struct Node {
   enum class Exit : uint8_t {
      Leave,  ///< Returns or kills.
      Jump,   ///< By its one edge.
      Branch, ///< By its first edge if the condition holds, and otherwise by its second.
      Switch, ///< The first edge is the default.
   };

   /// Null for a dispatcher: the one entry that is made for a loop with several. It switches on the
   /// destination of the edge that led to it.
   const Module::Block* block = nullptr;
   bool is_dispatched = false; ///< Only a dispatcher leads to it.
   Exit exit = Exit::Leave;
   uint32_t first_edge = 0;
   uint32_t num_edges = 0;
   NodeId merge;
   NodeId continue_target;

   /// From 1, so that every edge but a back edge goes forward. 0 if unreachable.
   uint32_t order = 0;
   EdgeId last_in;
   NodeId dominator;
   uint32_t num_entries = 0; ///< Nodes with a forward edge to it.
   uint32_t num_latches = 0; ///< Nodes with a back edge to it.
   bool is_follower = false;
   bool is_in_loop = false;
   /// It only kills, and the branch to it becomes one conditional instruction.
   bool is_folded_kill = false;

   NodeId enclosing_loop; ///< In a kernel. A header is not in its own.
   NodeId owner;          ///< Of a follower.
   bool follows_loop = false;
   /// Lists of its followers, the last first: those within its loop if it heads one, and the rest.
   NodeId last_inside;
   NodeId last_outside;
   NodeId previous_follower;

   bool is_loop() const { return num_latches != 0; }
};

/// Whether it has only its terminator.
bool is_empty(const Module::Block& block);

class FlowGraph {
public:
   /// Sets `at` to each instruction that it reads, for the sake of an error.
   FlowGraph(const Module& module, const Module::Function& function, Instruction& at, Work& work);

   static constexpr NodeId entry{0};

   const Node& operator[](NodeId node) const { return nodes_[node]; }
   uint32_t size() const { return nodes_.size(); }
   std::span<const Edge> edges(const Node& node) const
   {
      return std::span(edges_).subspan(node.first_edge, node.num_edges);
   }

   bool is_back(const Edge& edge) const { return nodes_[edge.to].order <= nodes_[edge.from].order; }
   /// Whether the target is placed where the edge is taken.
   bool is_inline(const Edge& edge) const { return !is_back(edge) && !nodes_[edge.to].is_follower; }

   /// The edge of a branch that stands alone in an if, after which the code goes on with the other.
   /// Null if both stand in an if that the node's first follower comes after.
   const Edge* side_edge(const Node& branch) const;

   /// Whether the one back edge of a loop, or the one way out of the function, is taken at the end
   /// of its own list. If not, it takes a scope to get there.
   bool repeats_at_end(NodeId loop) const;
   bool leaves_at_end() const;

private:
   NodeId node_of(uint32_t label) const;
   void read_edges(NodeId id, Instruction& at);
   void read_cases(NodeId id, Instruction terminator);
   void add_edge(NodeId from, uint32_t label, uint64_t literal = 0);
   void analyse();
   void sort(bool with_merges);
   void link_edges();
   void find_dominator(NodeId id);
   bool dominates(NodeId above, NodeId below) const;
   NodeId find_irregular_loop() const;
   void add_dispatcher(NodeId header);
   void find_natural_loops();
   void hoist_out_of_loops(Node& node);
   void place(NodeId id);
   void fold_kill(const Node& branch);
   const Edge* continuing_edge(const Node& node) const;
   const Node* end_of_list(const Node* node) const;

   const Module& module_;
   const Module::Function& function_;
   Work& work_;
   IdVector<NodeId, Node> nodes_;
   std::vector<Edge> edges_;
   std::vector<NodeId> sorted_;
};

} // namespace halfpipe::spirv
