// Checks the structure of each function: its tree, its edges, and that definitions dominate uses.
// It shares no analysis with the passes, so that it cannot share their mistakes.

#include "compiler/nir/validate.h"

#include "compiler/nir/control_flow.h"
#include "compiler/nir/text/spell.h"
#include "compiler/nir/validate_instr.h"
#include "util/bit_set.h"
#include "util/bits.h"
#include "util/error.h"

namespace halfpipe::nir {
namespace {

class Validator {
public:
   explicit Validator(const Shader& shader)
      : shader_(shader), nodes_(shader.blocks.size()), open_(shader.constructs.size()),
        defined_(shader.num_values())
   {
   }

   void check(const Function& function)
   {
      function_ = &function;
      order_.clear();
      walk_tree(function.first);
      check_edges();
      number_dominator_tree();
      for (const BlockId block : order_)
         check_block(block);
      for (const BlockId block : order_)
         check_phi_sources(block);
   }

private:
   struct Node {
      const Function* function = nullptr;
      uint32_t position = 0; ///< In program order.
      uint32_t edges_in = 0;
      BlockId last_target; ///< The latest block that named this one as a predecessor.
      BlockId dominator;
      /// It dominates the blocks whose `number` is in [number, number + size).
      uint32_t number = 0;
      uint32_t size = 1;
      uint32_t next_child = 0;
   };

   /// A block yet to be visited, and the construct whose own list it is in.
   struct Pending {
      BlockId block;
      ConstructId owner;
      ConstructId closes;
   };

   [[noreturn]] void reject(BlockId block, const char* fault) const
   {
      fail("invalid IR in block {} of function '{}': {}", block.index, function_->name, fault);
   }

   [[noreturn]] void reject(Value value, const char* fault) const
   {
      const Instr& instr = shader_[value];
      const SourcePosition at = instr.position;
      throw Error(
         fmt::format("invalid {} in function '{}': {}", instr.info().name, function_->name, fault),
         at.line && at.file < shader_.files.size() ? shader_.files[at.file] : "", at.line);
   }

   void walk_tree(BlockId first)
   {
      SmallVector<Pending, 32> pending{{first}};
      while (!pending.empty()) {
         const auto [block, owner, closes] = pending.back();
         pending.pop_back();
         if (!nodes_.has(block) || nodes_[block].function)
            reject(block, "it does not lie once in the tree");
         nodes_[block] = {.function = function_, .position = static_cast<uint32_t>(order_.size())};
         order_.push_back(block);
         if (closes)
            open_.erase(closes.index);
         check_exit(block, owner);

         const Exit exit = shader_[block].exit;
         if (exit.kind != Exit::Kind::Enter)
            continue;
         const Construct& construct = shader_[exit.construct];
         open_.insert(exit.construct.index);
         pending.push_back({construct.after, owner, exit.construct});
         if (construct.kind == Construct::Kind::If)
            pending.push_back({construct.else_first, exit.construct});
         pending.push_back({construct.first, exit.construct});
      }
   }

   void check_exit(BlockId block, ConstructId owner) const
   {
      const auto [kind, target] = shader_[block].exit;
      if (kind == Exit::Kind::Return && owner)
         reject(block, "it returns from inside a construct");
      if (kind == Exit::Kind::Return || kind == Exit::Kind::Unreachable)
         return;
      if (!shader_.constructs.has(target))
         reject(block, "its exit names no construct");
      if (kind == Exit::Kind::Break && !open_.contains(target.index))
         reject(block, "it breaks from a construct that does not enclose it");
      if (kind == Exit::Kind::Repeat &&
          (target != owner || shader_[target].kind != Construct::Kind::Loop))
         reject(block, "it repeats, but does not end a loop");
   }

   void check_edges()
   {
      for (const BlockId block : order_) {
         for (const BlockId successor : successors(shader_, block))
            ++nodes_[successor].edges_in;
      }
      for (const BlockId id : order_) {
         const Block& block = shader_[id];
         if (block.predecessors.size() != nodes_[id].edges_in)
            reject(id, "its predecessors are not the blocks that lead to it");
         for (const BlockId from : block.predecessors) {
            if (!is_here(from) || std::exchange(nodes_[from].last_target, id) == id ||
                !successors(shader_, from).contains(id))
               reject(id, "its predecessors are not the blocks that lead to it");
         }
         const bool reached = id == order_[0] || !block.predecessors.empty();
         if (reached == (block.exit.kind == Exit::Kind::Unreachable))
            reject(id, "it must be marked unreachable exactly if nothing leads to it");
         if (!reached && !(block.instrs.empty() && block.phis.empty()))
            reject(id, "it is unreachable, but not empty");
         if (!block.predecessors.empty() && !precedes(block.predecessors[0], id))
            reject(id, "a loop's entry must be its first predecessor");
      }
   }

   bool is_here(BlockId block) const
   {
      return nodes_.has(block) && nodes_[block].function == function_;
   }

   bool precedes(BlockId a, BlockId b) const { return nodes_[a].position < nodes_[b].position; }

   BlockId common_dominator(BlockId a, BlockId b) const
   {
      while (a != b) {
         BlockId& later = precedes(a, b) ? b : a;
         later = nodes_[later].dominator;
      }
      return a;
   }

   void number_dominator_tree()
   {
      for (const BlockId block : order_) {
         const auto& predecessors = shader_[block].predecessors;
         BlockId& dominator = nodes_[block].dominator;
         // From the last, which is the deepest, so that a chain of exits is climbed only once.
         for (uint32_t i = predecessors.size(); i-- > 0;) {
            if (precedes(predecessors[i], block))
               dominator =
                  dominator ? common_dominator(dominator, predecessors[i]) : predecessors[i];
         }
      }
      for (size_t i = order_.size(); i-- > 0;) {
         if (const Node& node = nodes_[order_[i]]; node.dominator)
            nodes_[node.dominator].size += node.size;
      }
      for (const BlockId block : order_) {
         Node& node = nodes_[block];
         if (node.dominator) {
            node.number = nodes_[node.dominator].next_child;
            nodes_[node.dominator].next_child += node.size;
         }
         node.next_child = node.number + 1;
      }
   }

   /// What is wrong with reading `source` after all that has been defined so far in `block`.
   const char* use_fault(Value source, BlockId block, bool takes_vector = false) const
   {
      if (source.index >= shader_.num_values())
         return "a source is missing";
      if (shader_.is_replaced(source))
         return "a source has been replaced";
      const Instr& instr = shader_[source];
      if (instr.op == Op::constant || instr.op == Op::undef)
         return nullptr;
      if (!defined_.contains(source.index) || !is_here(instr.block) ||
          nodes_[block].number - nodes_[instr.block].number >= nodes_[instr.block].size)
         return "a source is not defined on every path to it";
      return instr.num_components == 1 || takes_vector ? nullptr : "a source is not a scalar";
   }

   void define(Value value, BlockId block, bool as_phi)
   {
      if (value.index >= shader_.num_values())
         reject(block, "it holds an instruction that does not exist");
      if (shader_[value].block != block || !defined_.insert(value.index))
         reject(value, "it does not lie once in the block that it names");
      if ((shader_[value].op == Op::phi) != as_phi)
         reject(value, "phis, and only they, stand at the top of a block");
   }

   void check_block(BlockId block)
   {
      for (const Value phi : shader_[block].phis)
         define(phi, block, true);
      for (const Value value : shader_[block].instrs) {
         define(value, block, false);
         const Instr& instr = shader_[value];
         for (const Value source : instr.sources()) {
            if (source == value)
               reject(value, "it is its own source");
            if (const char* fault = use_fault(source, block, instr.op == Op::extract))
               reject(value, fault);
         }
         if (const char* fault = find_fault(shader_, instr))
            reject(value, fault);
         if (instr.op == Op::load_param && !is_parameter(instr))
            reject(value, "the function has no such parameter");
      }
      if (const Construct* branch = entered_if(shader_, block)) {
         if (const char* fault = use_fault(branch->condition, block))
            reject(block, fault);
         if (shader_[branch->condition].bit_size != 1)
            reject(block, "the condition of its if is not a boolean");
      }
   }

   bool is_parameter(const Instr& load) const
   {
      const std::vector<uint8_t>& sizes = function_->param_sizes;
      return load.param() < sizes.size() && sizes[load.param()] == load.bit_size;
   }

   void check_phi_sources(BlockId block) const
   {
      const auto& predecessors = shader_[block].predecessors;
      for (const Value phi : shader_[block].phis) {
         const Instr& instr = shader_[phi];
         if (predecessors.empty())
            reject(phi, "nothing leads to its block");
         if (instr.num_sources != predecessors.size())
            reject(phi, "it needs one source for each predecessor");
         for (unsigned i = 0; i < instr.num_sources; ++i) {
            if (const char* fault = use_fault(instr.source(i), predecessors[i]))
               reject(phi, fault);
         }
         if (const char* fault = find_fault(shader_, instr))
            reject(phi, fault);
      }
   }

   const Shader& shader_;
   const Function* function_ = nullptr;
   std::vector<BlockId> order_;
   IdVector<BlockId, Node> nodes_;
   BitSet open_; ///< The constructs around the block that the walk has reached.
   BitSet defined_;
};

} // namespace

void validate(const Shader& shader)
{
   if (!shader.functions.has(shader.entry_point) || !shader.functions[shader.entry_point].first)
      fail("invalid IR: the shader has no entry point");
   Validator validator(shader);
   for (const Function& function : shader.functions) {
      if (function.first)
         validator.check(function);
   }
   for_each_bit((shader.info.lowered & checkable_lowerings).bits, [&](unsigned bit) {
      const auto lowering = static_cast<Lowering>(1U << bit);
      if (has_work_for(shader, lowering))
         fail("invalid IR: it says lowered={}, but is not", text::spell(Lowerings(lowering)));
   });
}

} // namespace halfpipe::nir
