#include "compiler/nir/analysis/cost.h"

namespace halfpipe::nir {
namespace {

constexpr SlotCost no_slot = {.issue = 0};
constexpr SlotCost one_slot = {.issue = 1};

SlotCost of_alu(const Shader& shader, const Instr& alu, const Costs& costs)
{
   switch (alu.op) {
   case Op::fneg:
   case Op::fabs:
   case Op::fsat: return no_slot;
   case Op::inot: return alu.bit_size == 1 ? no_slot : one_slot;
   case Op::imul: return costs.integer_multiply;
   case Op::unpack_half: return costs.unpack_half;
   case Op::udiv:
   case Op::umod:
   case Op::idiv:
   case Op::irem:
   case Op::imod:
      return shader[alu.source(1)].is_constant() ? costs.division_by_constant
                                                 : costs.integer_division;
   default: return alu.is(Trait::Transcendental) ? costs.transcendental : one_slot;
   }
}

} // namespace

SlotCost estimate_cost(const Shader& shader, const Instr& instr)
{
   const Costs& costs = shader.options.target.costs;
   if (instr.is_alu())
      return of_alu(shader, instr, costs);

   switch (instr.op) {
   case Op::constant:
   case Op::undef:
   case Op::extract:
   case Op::descriptor:
   case Op::load_preamble: return no_slot;
   case Op::phi: return one_slot;
   case Op::opaque_function: return costs.transcendental;
   case Op::opaque_arithmetic: return {.issue = instr.num_sources};
   case Op::load_ubo:
   case Op::load_push_constant:
   case Op::load_constant:
      return shader[instr.sources().back()].is_constant() ? no_slot : costs.indexed_uniform;
   default: return instr.is(Trait::Deref) ? no_slot : costs.load;
   }
}

} // namespace halfpipe::nir
