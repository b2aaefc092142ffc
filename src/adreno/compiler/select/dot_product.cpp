// Dot products of packed bytes, and the saturating additions that they can absorb.

#include "adreno/compiler/select/selector.h"

namespace halfpipe::adreno {

using enum Opcode;
using nir::Op;

Source Selector::select_dot_product(const nir::Instr& dot, Source accumulator)
{
   const bool is_signed = dot.op == Op::sdot_4x8;
   if (is_signed ? !gpu_.has_signed_dp4acc : !gpu_.has_dp4acc && !gpu_.has_dp2acc)
      refuse(dot);

   // These take neither constants nor immediates.
   const auto emit = [&](Opcode opcode, bool high, Source addend) {
      Draft draft(opcode);
      draft.code.mixed = dot.op != Op::udot_4x8;
      draft.code.high = high;
      draft.sources[0] = {e_.in_register(source(dot, 0))};
      draft.sources[1] = {e_.in_register(source(dot, 1))};
      draft.sources[2] = {e_.in_register(addend)};
      draft.defs = e_.new_vector(1, false);
      e_.emit(draft);
      return e_.as_source(draft.defs[0]);
   };
   // On dp4acc, .high makes the second source signed. On dp2acc it picks the upper two bytes.
   return gpu_.has_dp4acc ? emit(dp4acc, is_signed, accumulator)
                          : emit(dp2acc, true, emit(dp2acc, false, accumulator));
}

Source Selector::select_saturating_add(const nir::Instr& instr)
{
   const bool is_signed = instr.op == Op::iadd_sat;
   const auto saturated = [&](Source sum) {
      e_.definition(sum)->code.sat = true;
      return sum;
   };
   const bool dot_saturates = is_signed ? gpu_.has_dp4acc : gpu_.has_signed_dp4acc;
   for (const unsigned i : {0, 1}) {
      const nir::Instr& dot = shader_[instr.source(i)];
      const bool has_same_sign =
         is_signed ? dot.op == Op::sdot_4x8 || dot.op == Op::sudot_4x8 : dot.op == Op::udot_4x8;
      if (dot_saturates && has_same_sign && uses_[instr.source(i)] == 1 && dot.block == current_ &&
          shader_.as_constant(dot.source(2)) == 0)
         return saturated(select_dot_product(dot, source(instr, 1 - i)));
   }
   const Source right = source(instr, 1);
   return saturated(e_.alu(is_signed ? add_s : add_u, source(instr, 0), right));
}

} // namespace halfpipe::adreno
