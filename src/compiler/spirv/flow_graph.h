// Decides where each block of a function goes in the IR's tree of ifs, loops and scopes.
//
// The method is Norman Ramsey's ("Beyond Relooper", ICFP 2022). Each block is a node, and is placed
// in one of two ways:
//
// - A node with one incoming edge is *inline*: it goes where that edge is taken.
// - Any other node is a *follower* of its immediate dominator, its *owner*. The owner's code is
//   wrapped in a construct, the follower comes after it, and the edges to the follower become
//   breaks.
//
//    A: branch to B or C           scope {
//    B: jump to D                     A; if (...) { B; break }      (B and C are inline)
//    C: jump to D           ->        C; break
//    D: return                     }
//                                  D                                (D follows A)
//
// Where it can, the owner's own if or loop serves as that construct, so most need no scope. A
// *list* is a run of nodes that come one after another at one level of the tree.
//
// A merge instruction counts as an edge from its header that is never taken. That makes the header
// the dominator of the merge block, so that invocations reconverge where Vulkan says they do.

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
   NodeId destination;   ///< The final target. It is `to`, unless that is a dispatcher.
   uint64_t literal = 0; ///< Of a switch's case.
   EdgeId previous_in;   ///< Links the edges into one node, the latest source first.
};

struct Node {
   enum class Exit : uint8_t {
      Leave,  ///< Returns or kills.
      Jump,   ///< By its one edge.
      Branch, ///< By its first edge if the condition holds, and otherwise by its second.
      Switch, ///< The first edge is the default.
   };

   /// Null for a dispatcher. That is a node which is added to a loop with several entries, to give
   /// it a single one. It switches on the destination of the edge that led to it.
   const Module::Block* block = nullptr;
   bool is_dispatched = false; ///< Only a dispatcher leads to it.
   Exit exit = Exit::Leave;
   uint32_t first_edge = 0;
   uint32_t num_edges = 0;
   NodeId merge;
   NodeId continue_target;

   /// Its position in reverse postorder, from 1, so that only a back edge goes to a lower number. 0
   /// if it is unreachable.
   uint32_t order = 0;
   EdgeId last_in;
   NodeId dominator;
   uint32_t num_entries = 0; ///< Nodes with a forward edge to it.
   uint32_t num_latches = 0; ///< Nodes with a back edge to it.
   bool is_follower = false;
   bool is_in_loop = false;
   /// It only kills, and the branch to it becomes one conditional instruction.
   bool is_folded_kill = false;

   NodeId enclosing_loop; ///< Only in a kernel. For a header, the loop around its own.
   NodeId owner;          ///< Of a follower.
   bool follows_loop = false;
   /// Two linked lists of its followers, each from the last to the first. If it is a loop header,
   /// `last_outside` has those that come after the loop. `last_inside` has all the others.
   NodeId last_inside;
   NodeId last_outside;
   NodeId previous_follower;

   bool is_loop() const { return num_latches != 0; }
};

/// Whether it has only its terminator.
bool is_empty(const Module::Block& block);

class FlowGraph {
public:
   /// Sets `at` to each instruction as it reads it, so that an error can name the instruction.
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

   /// Most branches become an if with one arm, as in `if (c) break;`. This returns the edge for
   /// that arm; the code after the if takes the other edge. Null if both edges become arms.
   const Edge* side_edge(const Node& branch) const;

   /// Whether a loop has a single back edge, or the function a single return, at the very end of
   /// its list. If not, the body is wrapped in a scope, and each of those becomes a break from it.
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
   NodeId find_irreducible_loop() const;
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
