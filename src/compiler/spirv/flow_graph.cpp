#include "compiler/spirv/flow_graph.h"

#include "util/small_vector.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using Exit = Node::Exit;

} // namespace

bool is_empty(const Module::Block& block)
{
   for (const Instruction instruction : block.body) {
      if (instruction.op() != OpLine && instruction.op() != OpNoLine)
         return false;
   }
   return true;
}

FlowGraph::FlowGraph(const Module& module, const Module::Function& function, Instruction& at,
                     Work& work)
   : module_(module), function_(function), work_(work), nodes_(function.num_blocks)
{
   edges_.reserve(size_t{2} * function.num_blocks);
   for (const NodeId id : nodes_.keys())
      read_edges(id, at);
   at = function.declaration;

   analyse();
   while (const NodeId header = find_irreducible_loop()) {
      if (!module.is_kernel())
         fail("the control flow at block %{} is not structured", nodes_[header].block->label);
      if (nodes_.size() == function.num_blocks + limits::dispatchers)
         fail("loops with several entries pass the limit of {}", limits::dispatchers);
      add_dispatcher(header);
      analyse();
   }
   if (module.is_kernel())
      find_natural_loops();
   for (const NodeId id : sorted_)
      place(id);
   for (const NodeId id : sorted_)
      fold_kill(nodes_[id]);
}

NodeId FlowGraph::node_of(uint32_t label) const
{
   const uint32_t index = module_.block_index(label) - function_.first_block;
   if (index >= function_.num_blocks)
      fail("%{} is a block of another function", label);
   return NodeId(index);
}

void FlowGraph::add_edge(NodeId from, uint32_t label, uint64_t literal)
{
   const NodeId to = node_of(label);
   if (to == entry)
      fail("nothing may branch to a function's first block");
   edges_.push_back({from, to, to, literal});
}

void FlowGraph::read_edges(NodeId id, Instruction& at)
{
   Node& node = nodes_[id];
   node.block = &module_.blocks[function_.first_block + id.index];
   if (node.block->merge && !module_.is_kernel()) {
      at = node.block->merge;
      node.merge = node_of(at[0]);
      if (at.op() == OpLoopMerge)
         node.continue_target = node_of(at[1]);
   }

   at = node.block->terminator;
   node.first_edge = edges_.size();
   if (at.op() == OpBranch || (at.op() == OpBranchConditional && at[1] == at[2])) {
      node.exit = Exit::Jump;
      add_edge(id, at[at.op() == OpBranch ? 0 : 1]);
   } else if (at.op() == OpBranchConditional) {
      node.exit = Exit::Branch;
      add_edge(id, at[1]);
      add_edge(id, at[2]);
   } else if (at.op() == OpSwitch) {
      node.exit = Exit::Switch;
      read_cases(id, at);
   }
   node.num_edges = edges_.size() - node.first_edge;
}

/// Sorts the cases by target, and drops those that go where the default does.
void FlowGraph::read_cases(NodeId id, Instruction terminator)
{
   const uint32_t selector_type = module_.definition(terminator[0]).type_id();
   const bool is_wide = module_.definition(selector_type, OpTypeInt)[0] == 64;
   add_edge(id, terminator[1]);
   const ptrdiff_t first_case = std::ssize(edges_);
   for (uint32_t i = 2; i < terminator.num_operands(); i += 2 + is_wide) {
      const uint64_t literal = terminator[i] | (is_wide ? uint64_t{terminator[i + 1]} << 32 : 0);
      const uint32_t label = terminator[i + 1 + is_wide];
      if (label != terminator[1])
         add_edge(id, label, literal);
   }
   std::sort(edges_.begin() + first_case, edges_.end(), [](const Edge& a, const Edge& b) {
      return std::pair(a.to, a.literal) < std::pair(b.to, b.literal);
   });
}

void FlowGraph::analyse()
{
   work_.charge(nodes_.size() + edges_.size());
   for (Node& node : nodes_) {
      node.last_in = {};
      node.dominator = {};
      node.num_entries = node.num_latches = 0;
   }
   sort(false);
   if (!module_.is_kernel() && sorted_.size() > 1)
      sort(true);
   link_edges();
   for (const NodeId id : sorted_)
      find_dominator(id);
}

/// Into reverse postorder. A header's merge block is searched first, so it comes after the whole
/// construct, and a continue target after the whole body.
void FlowGraph::sort(bool with_merges)
{
   constexpr uint32_t num_declared = 2;
   struct Visit {
      NodeId id;
      uint32_t next;
   };

   for (Node& node : nodes_) {
      for (NodeId* declared : {&node.merge, &node.continue_target}) {
         if (with_merges && *declared && !nodes_[*declared].order)
            *declared = {};
      }
   }
   for (Node& node : nodes_)
      node.order = 0;

   sorted_.clear();
   sorted_.reserve(nodes_.size());
   const uint32_t start = with_merges ? 0 : num_declared;
   SmallVector<Visit, 64> path{{entry, start}};
   nodes_[entry].order = 1;
   while (!path.empty()) {
      const Node& node = nodes_[path.back().id];
      const uint32_t step = path.back().next++;
      if (step == num_declared + node.num_edges) {
         sorted_.push_back(path.back().id);
         path.pop_back();
         continue;
      }
      const NodeId next = step == 0   ? node.merge
                          : step == 1 ? node.continue_target
                                      : edges(node).rbegin()[step - num_declared].to;
      if (next && !std::exchange(nodes_[next].order, 1))
         path.push_back({next, start});
   }
   std::ranges::reverse(sorted_);
   for (uint32_t i = 0; i < sorted_.size(); ++i)
      nodes_[sorted_[i]].order = i + 1;
}

void FlowGraph::link_edges()
{
   for (const NodeId id : sorted_) {
      const Node& node = nodes_[id];
      for (uint32_t i = node.first_edge; i < node.first_edge + node.num_edges; ++i) {
         Edge& edge = edges_[i];
         Node& target = nodes_[edge.to];
         const Edge* previous = target.last_in ? &edges_[target.last_in.index] : nullptr;
         if (previous && previous->from == id && previous->destination == edge.destination)
            continue;
         edge.previous_in = std::exchange(target.last_in, EdgeId(i));
         ++(is_back(edge) ? target.num_latches : target.num_entries);
      }
      // A declared target starts with its header as the dominator, as if by an edge.
      for (const NodeId declared : {node.merge, node.continue_target}) {
         if (declared && nodes_[declared].order > node.order && !nodes_[declared].dominator)
            nodes_[declared].dominator = id;
      }
      if (node.merge && nodes_[node.merge].dominator == id)
         nodes_[node.merge].is_follower = true;
   }
}

void FlowGraph::find_dominator(NodeId id)
{
   const auto meet = [&](NodeId a, NodeId b) {
      while (a && b && a != b) {
         work_.charge(1);
         NodeId& later = nodes_[a].order > nodes_[b].order ? a : b;
         later = nodes_[later].dominator;
      }
      return a ? a : b;
   };
   // The latest edge comes first, so that a chain of exits is climbed only once.
   NodeId common;
   for (EdgeId in = nodes_[id].last_in; in; in = edges_[in.index].previous_in) {
      if (!is_back(edges_[in.index]))
         common = meet(common, edges_[in.index].from);
   }
   nodes_[id].dominator = meet(common, nodes_[id].dominator);
}

bool FlowGraph::dominates(NodeId above, NodeId below) const
{
   for (; nodes_[below].order > nodes_[above].order; below = nodes_[below].dominator)
      work_.charge(1);
   return below == above;
}

/// The first loop that can be entered other than through its header, or none.
NodeId FlowGraph::find_irreducible_loop() const
{
   for (const NodeId id : sorted_) {
      const Node& node = nodes_[id];
      bool is_reducible = id == entry || node.num_entries;
      for (EdgeId in = node.last_in; in && node.is_loop(); in = edges_[in.index].previous_in)
         is_reducible &= !is_back(edges_[in.index]) || dominates(id, edges_[in.index].from);
      if (!is_reducible)
         return id;
   }
   return {};
}

void FlowGraph::place(NodeId id)
{
   Node& node = nodes_[id];
   if (id == entry)
      return;
   assert(node.dominator && nodes_[node.dominator].order < node.order);
   node.owner = node.dominator;
   const Node& above = nodes_[node.dominator];
   if (module_.is_kernel())
      hoist_out_of_loops(node);
   else if (above.is_loop() && above.merge)
      node.follows_loop = node.order >= nodes_[above.merge].order;

   Node& owner = nodes_[node.owner];
   node.is_follower |= node.num_entries > 1 || node.follows_loop;
   if (node.is_follower) {
      NodeId& last = node.follows_loop ? owner.last_outside : owner.last_inside;
      node.previous_follower = std::exchange(last, id);
   }
   const NodeId around = node.follows_loop ? owner.dominator : node.owner;
   node.is_in_loop = node.is_loop() || (around && nodes_[around].is_in_loop);
}

/// A killed invocation may run on as a helper, so it must still be led out of any loop.
void FlowGraph::fold_kill(const Node& branch)
{
   if (branch.exit != Exit::Branch || branch.is_in_loop)
      return;
   for (const Edge& edge : edges(branch)) {
      const Module::Block* block = nodes_[edge.to].block;
      if (is_inline(edge) && block && block->terminator.op() == OpKill && is_empty(*block)) {
         nodes_[edge.to].is_folded_kill = true;
         return;
      }
   }
}

const Edge* FlowGraph::side_edge(const Node& branch) const
{
   assert(branch.exit == Exit::Branch && branch.num_edges == 2);
   const Edge* first = &edges(branch)[0];
   const Edge* second = first + 1;
   // The edge with the lower rank becomes the arm: a kill before a break or a continue, those
   // before inline code, and last the back edge that ends a loop.
   const auto rank = [&](const Edge* edge) {
      const Node& target = nodes_[edge->to];
      if (target.is_folded_kill)
         return 0;
      if (is_back(*edge))
         return target.num_latches == 1 && !branch.last_inside ? 3 : 1;
      return !target.is_follower || (target.owner == edge->from && !target.follows_loop) ? 2 : 1;
   };
   if (rank(first) != rank(second))
      return rank(first) < rank(second) ? first : second;
   if (rank(first) == 2)
      return branch.last_inside ? nullptr : first;
   return is_back(*first) || nodes_[first->to].order > nodes_[second->to].order ? first : second;
}

const Edge* FlowGraph::continuing_edge(const Node& node) const
{
   if (node.exit == Exit::Leave)
      return nullptr;
   const Edge* first = edges(node).data();
   return node.exit == Exit::Branch && side_edge(node) == first ? first + 1 : first;
}

/// The last node in the list that `node` is in, or null if the list ends in an endless loop.
const Node* FlowGraph::end_of_list(const Node* node) const
{
   for (;;) {
      NodeId next = node->last_inside;
      if (const Edge* edge = next ? nullptr : continuing_edge(*node); edge && is_inline(*edge))
         next = edge->to;
      if (!next)
         return node;
      while (next && nodes_[next].is_loop())
         next = nodes_[next].last_outside;
      if (!next)
         return nullptr;
      node = &nodes_[next];
   }
}

bool FlowGraph::repeats_at_end(NodeId loop) const
{
   const Node* last = nodes_[loop].num_latches == 1 ? end_of_list(&nodes_[loop]) : nullptr;
   const Edge* edge = last ? continuing_edge(*last) : nullptr;
   return edge && edge->to == loop;
}

bool FlowGraph::leaves_at_end() const
{
   const auto leaves = [&](NodeId id) {
      return nodes_[id].exit == Exit::Leave && !nodes_[id].is_folded_kill;
   };
   if (std::ranges::count_if(sorted_, leaves) != 1)
      return false;
   const Node* last = end_of_list(&nodes_[entry]);
   return last && last->exit == Exit::Leave;
}

} // namespace halfpipe::spirv
