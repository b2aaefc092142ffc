#include "compiler/nir/preamble/movable.h"

#include "compiler/nir/control_flow.h"
#include "compiler/nir/preamble/per_draw.h"
#include "compiler/nir/tex.h"

namespace halfpipe::nir {
namespace {

/// A descriptor with a constant index must be valid even if the access never runs. One with a
/// computed index need only be valid where the program uses it.
bool has_computed_descriptor(const Shader& shader, const Instr& instr)
{
   for (const Value source : instr.sources()) {
      if (shader[source].op == Op::descriptor && !shader[shader[source].source(0)].is_constant())
         return true;
   }
   return false;
}

bool reads_only_descriptor(Op op)
{
   return op == Op::txs || op == Op::query_levels || op == Op::texture_samples ||
          op == Op::image_size || op == Op::image_samples || op == Op::ssbo_size;
}

bool is_safe_to_speculate(const Shader& shader, const Instr& instr)
{
   if (instr.has_index(Index::range_begin) && !shader[instr.sources().back()].is_constant())
      return false; // The condition may be what keeps the offset in range.
   return instr.is_alu() || ((instr.is(Trait::Speculatable) || reads_only_descriptor(instr.op)) &&
                             !has_computed_descriptor(shader, instr));
}

} // namespace

bool samples_by_derivatives(const Instr& instr)
{
   return (instr.op == Op::tex || instr.op == Op::txb) && !Tex::unpack(instr).min_lod;
}

MovableValues::MovableValues(const Shader& shader, const Nesting& nesting,
                             const PreambleTarget& target)
   : shader_(shader), nesting_(nesting), set_(shader.num_values())
{
   bool may_have_ended = false;
   for (const BlockId block : nesting.order()) {
      if (!shader[block].phis.empty() && joins_movable_if(block)) {
         for (const Value phi : shader[block].phis)
            add_if_inputs_move(phi, target);
      }
      for (const Value value : shader[block].instrs) {
         const Instr& instr = shader[value];
         may_have_ended |= instr.is(Trait::Kills);
         const bool always_runs = !may_have_ended && !nesting.parent(block);
         if ((is_same_for_draw(shader, instr) || samples_by_derivatives(instr)) &&
             (always_runs || is_safe_to_speculate(shader, instr)))
            add_if_inputs_move(value, target);
      }
   }
}

/// Whether the block is reached from one place in each arm of an if, whose condition can move.
bool MovableValues::joins_movable_if(BlockId block) const
{
   const ConstructId closed = nesting_.closed_by(block);
   const auto& predecessors = shader_[block].predecessors;
   if (!closed || shader_[closed].kind != Construct::Kind::If || predecessors.size() != 2)
      return false;
   const uint32_t else_begin = nesting_.position(shader_[closed].else_first);
   return contains(shader_[closed].condition) &&
          (nesting_.position(predecessors[0]) < else_begin) !=
             (nesting_.position(predecessors[1]) < else_begin);
}

void MovableValues::add_if_inputs_move(Value value, const PreambleTarget& target)
{
   Instr instr = shader_[value];
   for (const Value source : instr.sources()) {
      if (!contains(source))
         return;
   }
   if (samples_by_derivatives(instr))
      instr.op = Op::txl;
   if (instr.op == Op::phi || target.may_run_in_preamble(shader_, instr)) {
      set_.insert(value.index);
      order_.push_back(value);
   }
}

Values MovableValues::inputs(Value value) const
{
   const Instr& instr = shader_[value];
   if (instr.op != Op::phi)
      return Values(instr.sources());
   const auto& predecessors = shader_[instr.block].predecessors;
   const bool true_is_second =
      nesting_.position(predecessors[1]) < nesting_.position(predecessors[0]);
   return {shader_[nesting_.closed_by(instr.block)].condition, instr.source(true_is_second),
           instr.source(!true_is_second)};
}

} // namespace halfpipe::nir
