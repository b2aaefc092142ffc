// The tree of constructs as SPIR-V's structured blocks. The blocks are written in program order, so
// all the edges into one are known when it comes, but for a loop's back edge. A block that no
// written edge leads to is left out, unless a merge instruction has named it.

#include "compiler/spirv/writer/control_flow.h"

#include "compiler/spirv/writer/breaks.h"

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using nir::BlockId;
using nir::Construct;
using nir::ConstructId;
using nir::Exit;
using Edge = InstructionWriter::Edge;

constexpr uint32_t no_control = 0;

uint32_t loop_control(Construct::Unroll hint)
{
   switch (hint) {
   case Construct::Unroll::Always: return word_of(spv::LoopControlMask::Unroll);
   case Construct::Unroll::Never: return word_of(spv::LoopControlMask::DontUnroll);
   case Construct::Unroll::Default: break;
   }
   return no_control;
}

class BlockWriter {
public:
   BlockWriter(const nir::Shader& shader, const Origins& origins, Declarations& declarations,
               InstructionWriter& instructions, Code& code)
      : shader_(shader), origins_(origins), declarations_(declarations),
        instructions_(instructions), code_(code), nesting_(shader), breaks_(shader, nesting_),
        blocks_(shader.blocks.size()), constructs_(shader.constructs.size())
   {
   }

   void run()
   {
      blocks_[nesting_.order().front()].shares_label = true;
      for (const BlockId block : nesting_.order()) {
         code_.enter(block);
         if (const ConstructId closed = nesting_.closed_by(block))
            close(closed);
         if (begin(block) && write_instrs(block))
            end(block);
      }
   }

private:
   struct BlockState {
      uint32_t label = 0;        ///< 0 while nothing has named it.
      bool shares_label = false; ///< It goes on where the block before it has ended.
      std::vector<Edge> edges;
   };

   struct ConstructState {
      /// The merge block of an if whose arms all go further, which is never reached.
      uint32_t idle_merge = 0;
      uint32_t continue_target = 0;
      bool is_continue_target_written = false;
      WordList back_edge_places; ///< In the code, of the operands of a loop's phis.
   };

   uint32_t label_of(BlockId block)
   {
      if (!blocks_[block].label)
         blocks_[block].label = declarations_.new_id();
      return blocks_[block].label;
   }

   /// Prepares a branch from the current label, and returns its target.
   uint32_t edge(BlockId from, BlockId to)
   {
      blocks_[to].edges.push_back({code_.label(), instructions_.phi_operands(from, to)});
      return label_of(to);
   }

   void go_on_at_new_label()
   {
      const uint32_t label = declarations_.new_id();
      code_.statement(OpBranch, {label});
      code_.start_label(label);
   }

   // The start of a block.

   /// Returns whether it is reached.
   bool begin(BlockId block)
   {
      const BlockState& state = blocks_[block];
      if (state.shares_label)
         return true;
      const ConstructId loop = nesting_.loop(block);
      if (state.edges.empty()) {
         if (state.label && !(loop && constructs_[loop].continue_target == state.label)) {
            code_.start_label(state.label);
            code_.statement(OpUnreachable, {});
         }
         return false;
      }
      code_.start_label(state.label);
      if (loop && shader_[loop].first == block)
         write_header(loop);
      else
         instructions_.write_phis(block, state.edges);
      return true;
   }

   void write_header(ConstructId id)
   {
      const Construct& loop = shader_[id];
      const BlockId last = nesting_.blocks(id).back();
      const ConstructId before_last = nesting_.closed_by(last);
      ConstructState& state = constructs_[id];
      state.continue_target =
         before_last && breaks_.is_continued(before_last) ? label_of(last) : declarations_.new_id();

      std::vector<Edge>& edges = blocks_[loop.first].edges;
      edges.push_back({state.continue_target, instructions_.undefined_phi_operands(loop.first)});
      state.back_edge_places = instructions_.write_phis(loop.first, edges);
      code_.set_position(loop.position);
      code_.statement(OpLoopMerge,
                      {label_of(loop.after), state.continue_target, loop_control(loop.unroll)});
      go_on_at_new_label();
   }

   /// Writes what a construct still owes, before the block after it.
   void close(ConstructId id)
   {
      const ConstructState& state = constructs_[id];
      if (state.idle_merge) {
         code_.start_label(state.idle_merge);
         code_.statement(OpUnreachable, {});
      }
      if (state.continue_target && !state.is_continue_target_written) {
         code_.start_label(state.continue_target);
         code_.statement(OpBranch, {label_of(shader_[id].first)});
      }
   }

   // Its instructions.

   /// Returns false if they end the invocation.
   bool write_instrs(BlockId block)
   {
      for (const nir::Value value : shader_[block].instrs) {
         if (!shader_[value].is(nir::Trait::Kills))
            instructions_.write(value);
         else if (!write_kill(shader_[value]))
            return false;
      }
      return true;
   }

   bool write_kill(const nir::Instr& kill)
   {
      const bool demotes = kill.op == nir::Op::demote_if;
      const spv::Op op = demotes ? OpDemoteToHelperInvocation : origins_.kill;
      code_.set_position(kill.position);
      if (shader_.as_constant(kill.source(0)) == 1U) {
         code_.statement(op, {});
         return demotes;
      }
      const uint32_t condition = instructions_.condition(kill.source(0));
      const uint32_t killing = declarations_.new_id();
      const uint32_t merge = declarations_.new_id();
      code_.statement(OpSelectionMerge, {merge, no_control});
      code_.statement(OpBranchConditional, {condition, killing, merge});
      code_.start_label(killing);
      code_.statement(op, {});
      if (demotes)
         code_.statement(OpBranch, {merge});
      code_.start_label(merge);
      return true;
   }

   // Its end.

   void end(BlockId block)
   {
      const auto [kind, construct] = shader_[block].exit;
      switch (kind) {
      case Exit::Kind::Unreachable: return code_.statement(OpUnreachable, {});
      case Exit::Kind::Return: return code_.statement(OpReturn, {});
      case Exit::Kind::Repeat: return repeat(block, construct);
      case Exit::Kind::Enter: return enter(block, construct);
      case Exit::Kind::Break: break;
      }
      if (breaks_.kind(block) == Breaks::Kind::Far)
         fail("internal error: a break goes further than SPIR-V allows");
      if (breaks_.kind(block) == Breaks::Kind::Return)
         code_.statement(OpReturn, {});
      else
         code_.statement(OpBranch, {edge(block, shader_[construct].after)});
   }

   void repeat(BlockId block, ConstructId loop)
   {
      ConstructState& state = constructs_[loop];
      const WordList operands = instructions_.phi_operands(block, shader_[loop].first);
      for (uint32_t i = 0; i < operands.size(); ++i)
         code_.words[state.back_edge_places[i]] = operands[i];
      state.is_continue_target_written = code_.label() == state.continue_target;
      code_.statement(OpBranch, {state.is_continue_target_written ? label_of(shader_[loop].first)
                                                                  : state.continue_target});
   }

   void enter(BlockId block, ConstructId id)
   {
      const Construct& construct = shader_[id];
      code_.set_position(construct.position);
      if (construct.kind == Construct::Kind::Loop)
         return code_.statement(OpBranch, {edge(block, construct.first)});
      if (breaks_.is_switch(id))
         open_switch(construct);
      if (construct.kind == Construct::Kind::If)
         return branch(block, id);
      blocks_[construct.first].shares_label = true;
   }

   void open_switch(const Construct& construct)
   {
      TypeTable types(declarations_);
      const uint32_t selector = types.constant(types.scalar(nir::BaseType::Int, 32), 0);
      const uint32_t only_case = declarations_.new_id();
      code_.statement(OpSelectionMerge, {label_of(construct.after), no_control});
      code_.statement(OpSwitch, {selector, only_case});
      code_.start_label(only_case);
   }

   /// Where an arm goes that does nothing but branch, and so needs no block. Otherwise none.
   BlockId shortcut(BlockId arm) const
   {
      const nir::Block& block = shader_[arm];
      const bool only_branches = block.instrs.empty() && block.exit.kind == Exit::Kind::Break &&
                                 breaks_.kind(arm) == Breaks::Kind::Branch;
      return only_branches ? shader_[block.exit.construct].after : BlockId{};
   }

   void branch(BlockId block, ConstructId id)
   {
      const Construct& construct = shader_[id];
      const std::array arms{construct.first, construct.else_first};
      std::array shortcuts{shortcut(arms[0]), shortcut(arms[1])};
      const bool is_own_merge = !breaks_.is_switch(id) && !breaks_.is_continued(id);
      const bool only_breaks =
         is_own_merge && shortcuts[0] && shortcuts[1] &&
         (shortcuts[0] == construct.after) != (shortcuts[1] == construct.after);
      if (shortcuts[0] && !only_breaks)
         shortcuts[1] = {};

      WordList targets;
      for (unsigned i = 0; i < arms.size(); ++i)
         targets.push_back(shortcuts[i] ? edge(arms[i], shortcuts[i]) : edge(block, arms[i]));
      const uint32_t condition = instructions_.condition(construct.condition);
      if (!is_own_merge)
         constructs_[id].idle_merge = declarations_.new_id();
      if (!only_breaks)
         code_.statement(
            OpSelectionMerge,
            {is_own_merge ? label_of(construct.after) : constructs_[id].idle_merge, no_control});
      code_.statement(OpBranchConditional, {condition, targets[0], targets[1]});
   }

   const nir::Shader& shader_;
   const Origins& origins_;
   Declarations& declarations_;
   InstructionWriter& instructions_;
   Code& code_;
   const nir::Nesting nesting_;
   const Breaks breaks_;
   IdVector<BlockId, BlockState> blocks_;
   IdVector<ConstructId, ConstructState> constructs_;
};

} // namespace

void write_blocks(const nir::Shader& shader, const Origins& origins, Declarations& declarations,
                  InstructionWriter& instructions, Code& code)
{
   BlockWriter(shader, origins, declarations, instructions, code).run();
}

} // namespace halfpipe::spirv
