#include "compiler/nir/analysis/cost.h"

namespace halfpipe::nir {

unsigned estimate_cost(const Shader& shader, const Instr& instr)
{
   const Costs& costs = shader.options.target.costs;
   switch (instr.op) {
   case Op::extract:
   case Op::fneg:
   case Op::fabs:
   case Op::fsat:
   case Op::descriptor:
   case Op::load_preamble: return 0;
   case Op::load_ubo:
   case Op::load_push_constant:
   case Op::load_constant:
      return shader[instr.sources().back()].is_constant() ? 0 : costs.indexed_uniform.issue;
   case Op::imul: return costs.integer_multiply.issue;
   case Op::udiv:
   case Op::umod:
   case Op::idiv:
   case Op::irem:
   case Op::imod:
      return shader[instr.source(1)].is_constant() ? costs.division_by_constant.issue
                                                   : costs.integer_division.issue;
   default:
      return instr.is(Trait::Transcendental) ? costs.transcendental.issue : !instr.is(Trait::Deref);
   }
}

} // namespace halfpipe::nir
