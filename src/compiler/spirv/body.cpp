// Builds a function's blocks in the places that FlowGraph gives them.
//
// Each edge carries the values of its target's phis. An edge that becomes a break leaves them with
// the IR block that it ends, and the block after the construct merges them.

#include "compiler/spirv/flow_graph.h"
#include "compiler/spirv/functions.h"
#include "compiler/spirv/topics.h"

#include <cassert>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using nir::ConstructId;
using Exit = Node::Exit;

nir::Construct::Unroll unroll_hint(Instruction merge)
{
   using Mask = spv::LoopControlMask;
   const uint32_t control = merge && merge.op() == OpLoopMerge ? merge[2] : 0;
   if (control & static_cast<uint32_t>(Mask::Unroll))
      return nir::Construct::Unroll::Always;
   if (control & static_cast<uint32_t>(Mask::DontUnroll))
      return nir::Construct::Unroll::Never;
   return nir::Construct::Unroll::Default;
}

/// A method that returns a node has not read it yet. The caller reads it next, in the same list, so
/// that a long chain of blocks needs no recursion.
class BodyReader {
public:
   BodyReader(Context& c, Functions& functions, const Module::Function& function)
      : c_(c), b_(c.builder()), functions_(functions), graph_(c.module, function, c.in, c.work),
        targets_(graph_.size()), first_block_(c.shader.blocks.size())
   {
   }

   void read()
   {
      if (!graph_[FlowGraph::entry].block->phis.empty())
         fail("the first block cannot have phis");
      if (!graph_.leaves_at_end())
         function_scope_ = b_.push_scope();
      read_list(FlowGraph::entry);
      assert(open_.empty() && depth_ == 0);
      if (function_scope_)
         b_.pop(function_scope_);
   }

private:
   /// The constructs that an edge to a node breaks from: `entry` for a forward edge, and `repeat`
   /// for a back edge.
   struct Target {
      ConstructId entry;
      ConstructId repeat;             ///< None if the back edge is taken at the end of the loop.
      nir::VariableId first_variable; ///< For the phis of a dispatched node.
   };

   void check_nesting() const
   {
      if (depth_ + open_.size() > limits::nesting)
         fail("control flow nests past the limit of {}", limits::nesting);
   }

   void read_list(NodeId id)
   {
      ++depth_;
      check_nesting();
      while (id)
         id = graph_[id].is_loop() ? read_loop(id) : read_block(id);
      --depth_;
   }

   NodeId read_loop(NodeId id)
   {
      const Node& header = graph_[id];
      const size_t mark = open_.size();
      const NodeId first_after = open_followers(header.last_outside);
      const ConstructId loop = b_.push_loop();
      if (header.block)
         c_.shader[loop].unroll = unroll_hint(header.block->merge);
      if (first_after)
         open(first_after, loop);

      for_each_carried(header, [&](uint32_t i) { carried_[i] = b_.loop_phi(carried_[i]); });
      const ScalarList phis = carried_;
      if (!graph_.repeats_at_end(id))
         targets_[id].repeat = b_.push_scope();
      ++depth_;
      check_nesting();
      read_list(read_block(id));
      --depth_;
      if (targets_[id].repeat)
         close(targets_[id].repeat, header);
      for (uint32_t i = 0; b_.reachable() && i < phis.size(); ++i)
         b_.set_next(phis[i], carried_[i]);

      if (!first_after)
         b_.pop(loop);
      return close_followers(mark);
   }

   NodeId read_block(NodeId id)
   {
      const Node& node = graph_[id];
      if (!node.block)
         return choose_case(node, b_.load_deref(b_.deref_var(destination_variable()))[0]);
      if (node.is_dispatched)
         load_carried(id);
      define_phis(node);
      for (const Instruction instruction : node.block->body) {
         c_.begin(instruction);
         if (instruction.op() == OpFunctionCall)
            functions_.read_call();
         else
            read_instruction(c_);
      }
      c_.begin(node.block->terminator);
      switch (node.exit) {
      case Exit::Leave: return leave();
      case Exit::Jump: return jump(node, graph_.edges(node)[0]);
      case Exit::Branch: return branch(node);
      case Exit::Switch: break;
      }
      return choose_case(node, c_.scalar_arg(0, Scalar::Int));
   }

   NodeId leave()
   {
      if (c_.in.op() == OpReturnValue)
         functions_.read_result();
      else if (c_.in.op() == OpKill || c_.in.op() == OpTerminateInvocation)
         kill_if(b_.imm_bool(true));
      else if (c_.in.op() != OpReturn && c_.in.op() != OpUnreachable)
         c_.refuse_opcode();
      if (function_scope_)
         b_.break_from(function_scope_);
      return {};
   }

   void kill_if(Value condition)
   {
      c_.require_fragment_stage();
      if (known(condition) != 0U)
         b_.terminate_if(condition);
   }

   /// A branch on a constant is resolved here, so that what it rules out is never read.
   std::optional<uint64_t> known(Value value) const
   {
      return c_.style == Builder::Style::Simplify ? c_.shader.as_constant(value) : std::nullopt;
   }

   /// Ends a node that has one edge, or whose other edges are never taken.
   NodeId jump(const Node& node, const Edge& edge)
   {
      if (!node.last_inside)
         return take(edge);
      const size_t mark = open_.size();
      const NodeId first = open_followers(node.last_inside);
      if (edge.to != first) {
         open(first, b_.push_scope());
         read_list(take(edge));
         return close_followers(mark);
      }
      carry(edge);
      if (open_.size() == mark)
         return first;
      read_list(first);
      return close_followers(mark);
   }

   NodeId branch(const Node& node)
   {
      const Value condition = c_.scalar_arg(0, Scalar::Bool);
      const Edge& if_true = graph_.edges(node)[0];
      const Edge& if_false = graph_.edges(node)[1];
      const Edge* side = graph_.side_edge(node);
      const Edge& onward = side == &if_true ? if_false : if_true;
      if (side && graph_[side->to].is_folded_kill) {
         kill_if(side == &if_true ? condition : b_.inot(condition));
         return jump(node, onward);
      }
      if (const std::optional<uint64_t> constant = known(condition))
         return jump(node, *constant ? if_true : if_false);

      const size_t mark = open_.size();
      const NodeId first = side ? NodeId{} : open_followers(node.last_inside);
      const ConstructId construct = b_.push_if(condition);
      if (side) {
         if (side == &if_false)
            b_.push_else(construct);
         read_list(take(*side));
         b_.pop(construct);
         return jump(node, onward);
      }
      open(first, construct);
      read_list(take(if_true));
      b_.push_else(construct);
      read_list(take(if_false));
      return close_followers(mark);
   }

   NodeId choose_case(const Node& node, Value selector)
   {
      const Edge& otherwise = graph_.edges(node)[0];
      const std::span<const Edge> cases = graph_.edges(node).subspan(1);
      const auto literal = [&](const Edge& edge) { return b_.imm_like(selector, edge.literal); };
      if (known(selector) || cases.empty()) {
         for (const Edge& edge : cases) {
            if (literal(edge) == selector)
               return jump(node, edge);
         }
         return jump(node, otherwise);
      }

      const size_t mark = open_.size();
      if (const NodeId first = open_followers(node.last_inside))
         open(first, b_.push_scope());
      const nir::SourcePosition position = b_.position;
      Value matches;
      for (size_t i = 0; i < cases.size(); ++i) {
         b_.flags = {};
         b_.position = position;
         const Value equal = b_.ieq(selector, literal(cases[i]));
         matches = matches ? b_.ior(matches, equal) : equal;
         if (i + 1 < cases.size() && cases[i + 1].destination == cases[i].destination)
            continue;
         const ConstructId construct = b_.push_if(std::exchange(matches, {}));
         read_list(take(cases[i]));
         b_.pop(construct);
      }
      if (!node.last_inside)
         return take(otherwise);
      read_list(take(otherwise));
      return close_followers(mark);
   }

   // Edges.

   template <typename Visit>
   void for_each_phi(const Node& node, Visit visit)
   {
      for (const Instruction instruction : node.block ? node.block->phis : Instructions()) {
         c_.work.charge(1);
         if (instruction.op() == OpPhi)
            visit(instruction);
      }
   }

   /// Returns the target if it belongs right here, and otherwise breaks to it.
   NodeId take(const Edge& edge)
   {
      carry(edge);
      if (graph_.is_inline(edge))
         return edge.to;
      const Target& target = targets_[edge.to];
      const bool is_back = graph_.is_back(edge);
      if (is_back && !target.repeat)
         return {};
      if (!is_back && !target.entry)
         fail("the control flow is not structured");
      if (!carried_.empty())
         left_by_.at_or_grow(local(b_.block())) = c_.keep(carried_);
      b_.break_from(is_back ? target.repeat : target.entry);
      return {};
   }

   void carry(const Edge& edge)
   {
      carried_.clear();
      if (!graph_[edge.from].block)
         return;
      const uint32_t label = graph_[edge.from].block->label;
      for_each_phi(graph_[edge.destination], [&](Instruction phi) {
         c_.begin(phi);
         uint32_t i = 0;
         while (i < phi.num_operands() && phi[i + 1] != label)
            i += 2;
         if (i >= phi.num_operands())
            fail("it has no value for block %{}", label);
         c_.work.charge(i);
         c_.charge(c_.result_type());
         carried_.append(c_.scalars(c_.arg(i, c_.result_type())));
      });
      if (edge.to != edge.destination)
         store_carried(edge.destination);
   }

   // The phi values of an edge that goes through a dispatcher are passed in variables.

   nir::VariableId add_variable(unsigned bit_size)
   {
      const nir::BaseType base = bit_size == 1 ? nir::BaseType::Bool : nir::BaseType::Uint;
      return c_.shader.variables.add(
         {.type = c_.shader.types.scalar(base, bit_size), .function = c_.function});
   }

   nir::VariableId destination_variable()
   {
      return destination_ ? destination_ : destination_ = add_variable(32);
   }

   /// Visits a deref for each scalar of the node's phis.
   template <typename Visit>
   void for_each_variable(NodeId id, Visit visit)
   {
      nir::VariableId& first = targets_[id].first_variable;
      if (!first) {
         first = nir::VariableId(c_.shader.variables.size());
         for_each_phi(graph_[id], [&](Instruction phi) {
            c_.in = phi;
            c_.charge(c_.result_type());
            for_each_scalar(c_.result_type(), [&](unsigned bit_size) { add_variable(bit_size); });
         });
      }
      for_each_carried(
         graph_[id], [&](uint32_t i) { visit(i, b_.deref_var(nir::VariableId(first.index + i))); });
   }

   void store_carried(NodeId destination)
   {
      for_each_variable(destination, [&](uint32_t i, Value deref) {
         b_.store_deref(deref, {&carried_[i], 1});
      });
      const Value number = b_.imm(destination.index);
      b_.store_deref(b_.deref_var(destination_variable()), {&number, 1});
      carried_.clear();
   }

   void load_carried(NodeId id)
   {
      for_each_variable(id, [&](uint32_t, Value deref) { carried_.append(b_.load_deref(deref)); });
   }

   /// Visits the position of each scalar of the node's phis, with the builder's flags set for it.
   template <typename Visit>
   void for_each_carried(const Node& node, Visit visit)
   {
      uint32_t next = 0;
      for_each_phi(node, [&](Instruction phi) {
         c_.begin(phi);
         for (uint32_t i = 0; i < c_.result_type().num_scalars; ++i)
            visit(next++);
      });
   }

   void define_phis(const Node& node)
   {
      Scalars rest = carried_;
      for_each_phi(node, [&](Instruction phi) {
         c_.in = phi;
         const uint32_t count = c_.result_type().num_scalars;
         c_.define(rest.first(count));
         rest = rest.subspan(count);
      });
   }

   nir::BlockId local(nir::BlockId block) const { return nir::BlockId(block.index - first_block_); }

   // Followers.

   void open(NodeId follower, ConstructId construct)
   {
      assert(graph_[follower].is_follower && !targets_[follower].entry);
      targets_[follower].entry = construct;
      open_.push_back(follower);
      check_nesting();
   }

   /// Opens a scope for each follower in the list, except the first. That one is returned, and the
   /// caller chooses its construct.
   NodeId open_followers(NodeId last)
   {
      for (; last && graph_[last].previous_follower; last = graph_[last].previous_follower)
         open(last, b_.push_scope());
      return last;
   }

   NodeId close_followers(size_t mark)
   {
      while (open_.size() > mark) {
         const NodeId follower = open_.back();
         open_.pop_back();
         close(std::exchange(targets_[follower].entry, {}), graph_[follower]);
         if (!b_.reachable())
            continue;
         if (open_.size() == mark)
            return follower;
         read_list(follower);
      }
      return {};
   }

   /// Moves past a construct, and merges what its breaks carry to `target`.
   void close(ConstructId construct, const Node& target)
   {
      b_.pop(construct);
      carried_.clear();
      if (!b_.reachable())
         return;
      for_each_carried(target, [&](uint32_t i) {
         ScalarList sources;
         for (const nir::BlockId from : c_.shader[b_.block()].predecessors)
            sources.push_back(left_by_[local(from)][i]);
         carried_.push_back(b_.phi(sources));
      });
   }

   Context& c_;
   Builder& b_;
   Functions& functions_;
   const FlowGraph graph_;
   IdVector<NodeId, Target> targets_;
   SmallVector<NodeId, 32> open_;
   uint32_t depth_ = 0;
   ConstructId function_scope_;
   nir::VariableId destination_;

   ScalarList carried_; ///< By the edge that was taken last.
   const uint32_t first_block_;
   IdVector<nir::BlockId, const Value*> left_by_;
};

} // namespace

void read_body(Context& c, Functions& functions, const Module::Function& function)
{
   BodyReader(c, functions, function).read();
}

} // namespace halfpipe::spirv
