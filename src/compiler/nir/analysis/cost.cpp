#include "compiler/nir/analysis/cost.h"

namespace halfpipe::nir {

unsigned estimate_cost(const Shader& shader, const Instr& instr)
{
   switch (instr.op) {
   case Op::extract:
   case Op::fneg:
   case Op::fabs:
   case Op::fsat:
   case Op::descriptor:
   case Op::load_preamble: return 0;
   case Op::load_ubo:
   case Op::load_push_constant:
   case Op::load_constant: return shader[instr.sources().back()].is_constant() ? 0 : 4;
   case Op::frcp:
   case Op::frsq:
   case Op::fsqrt:
   case Op::fexp2:
   case Op::flog2:
   case Op::fsin_adreno:
   case Op::fcos_adreno:
   case Op::ffract: return 2;
   case Op::fdiv:
   case Op::imul: return 3;
   case Op::fpow:
   case Op::fsin:
   case Op::fcos: return 5;
   case Op::udiv:
   case Op::umod:
   case Op::idiv:
   case Op::irem:
   case Op::imod: return shader[instr.source(1)].is_constant() ? 8 : 24;
   default: return !instr.is(Trait::Deref);
   }
}

} // namespace halfpipe::nir
