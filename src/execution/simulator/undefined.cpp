// How undefinedness passes through arithmetic. It is followed by halves, so that a word may be
// packed from, or unpacked into, one defined and one undefined half. This runs only when a source
// is undefined in an active fiber.

#include "execution/simulator/step.h"

namespace halfpipe::sim {
namespace {

/// One fiber's value, with bit 0 of `undefined` for its low half and bit 1 for its high half.
struct Partial {
   uint32_t bits = 0;
   unsigned undefined = 0;

   /// The halves that are defined and equal to those of `pattern`.
   unsigned halves_equal_to(uint32_t pattern) const
   {
      const uint32_t difference = bits ^ pattern;
      return ((difference & 0xffff ? 0 : 1) | (difference >> 16 ? 0 : 2)) & ~undefined;
   }
};

constexpr unsigned both = 3;

unsigned shifted(const Step& step, const Partial& value, const Partial& count)
{
   if (count.undefined & 1 || step.alu.half)
      return (count.undefined | value.undefined) & 1 ? both : 0;

   const uint32_t bits =
      (value.undefined & 1 ? 0xffff : 0) | (value.undefined & 2 ? 0xffff0000 : 0);
   const unsigned by = count.bits % 32;
   const uint32_t result = step.alu.dependence == Dependence::ShiftLeft ? bits << by
                           : step.in.opcode == Opcode::ashr_b ? static_cast<int32_t>(bits) >> by
                                                              : bits >> by;
   return (result & 0xffff ? 1 : 0) | (result >> 16 ? 2 : 0);
}

unsigned undefined_halves(const Step& step, const Partial& a, const Partial& b, const Partial& c)
{
   const unsigned all = a.undefined | b.undefined | c.undefined;
   switch (step.alu.dependence) {
   case Dependence::Whole: break;
   case Dependence::SameHalf: return all;
   case Dependence::And: return all & ~a.halves_equal_to(0) & ~b.halves_equal_to(0);
   case Dependence::Or:
      // Any defined bit makes a predicate true.
      if (cell_of(step.in.dst).is_predicate() &&
          ((a.bits && !a.undefined) || (b.bits && !b.undefined)))
         return 0;
      return all & ~a.halves_equal_to(~0u) & ~b.halves_equal_to(~0u);
   case Dependence::Carry: return all & 1 ? both : all;
   case Dependence::LowHalves: return all & 1 ? both : 0;
   case Dependence::ShiftLeft:
   case Dependence::ShiftRight:
      return step.alu.source_count == 3 ? shifted(step, b, a) | c.undefined : shifted(step, a, b);
   case Dependence::Select: return b.undefined ? both : b.bits ? a.undefined : c.undefined;
   }
   return all ? both : 0;
}

} // namespace

Undefined undefined_result(const Step& step, const std::array<const uint32_t*, 3>& values,
                           const std::array<Undefined, 3>& sources, Mask active)
{
   const Undefined all = {sources[0].low | sources[1].low | sources[2].low,
                          sources[0].high | sources[1].high | sources[2].high};
   Undefined result;
   if (step.alu.dependence == Dependence::Whole) {
      result = Undefined::in(all.any());
   } else if (step.alu.dependence == Dependence::SameHalf) {
      result = all;
   } else {
      for_each_invocation(all.any() & active, [&](unsigned fiber) {
         const auto source = [&](unsigned i) {
            return Partial{values[i][fiber], (has_invocation(sources[i].low, fiber) ? 1u : 0u) |
                                                (has_invocation(sources[i].high, fiber) ? 2u : 0u)};
         };
         const unsigned halves = undefined_halves(step, source(0), source(1), source(2));
         result.low |= Mask{halves & 1} << fiber;
         result.high |= Mask{halves >> 1} << fiber;
      });
   }

   if (step.alu.half)
      result.high = step.alu.zero_extends ? 0 : result.low;
   const Operand& dst = step.in.dst;
   const bool to_predicate = dst.kind == Operand::Kind::Register && cell_of(dst).is_predicate();
   return to_predicate ? Undefined::in(result.any()) : result;
}

} // namespace halfpipe::sim
