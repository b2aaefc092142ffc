// The hardware rounds only to nearest even or toward zero. The other directions start from one of
// those, convert back to see which way it went, and step: the bits of a float count its magnitudes
// in order, from zero through the denormals to infinity.

#include "compiler/nir/conversions/conversion.h"

#include "compiler/nir/conversions/conversions.h"
#include "util/bits.h"

#include <cmath>

namespace halfpipe::nir {
namespace {

using enum ConversionRounding;

bool is_float(AluType type)
{
   return type.base == BaseType::Float;
}

bool is_signed(AluType type)
{
   return type.base == BaseType::Int;
}

/// The bits that hold a value's magnitude: for a float, those of its significand.
unsigned digits(AluType type)
{
   if (is_float(type))
      return type.bit_size == 16 ? 11 : type.bit_size == 32 ? 24 : 53;
   return type.bit_size - is_signed(type);
}

bool can_round(AluType from, AluType to, ConversionRounding rounding)
{
   return is_float(to) ? digits(from) > digits(to) : is_float(from) && rounding != TowardZero;
}

bool can_saturate(AluType from, AluType to)
{
   return !is_float(to) &&
          (is_float(from) || digits(from) > digits(to) || (is_signed(from) && !is_signed(to)));
}

Op rounding_op(BaseType from, unsigned size, ConversionRounding rounding)
{
   // By the source's BaseType, then the result's size.
   constexpr Op nearest[3][3] = {{Op::u2f16_rtne, Op::u2f32_rtne, Op::u2f64_rtne},
                                 {Op::i2f16_rtne, Op::i2f32_rtne, Op::i2f64_rtne},
                                 {Op::f2f16_rtne, Op::f2f32_rtne}};
   constexpr Op truncating[3][3] = {{Op::u2f16_rtz, Op::u2f32_rtz, Op::u2f64_rtz},
                                    {Op::i2f16_rtz, Op::i2f32_rtz, Op::i2f64_rtz},
                                    {Op::f2f16_rtz, Op::f2f32_rtz}};
   return (rounding == NearestEven ? nearest : truncating)[static_cast<size_t>(from)][size / 32];
}

Value is_negative(Builder& b, Value bits)
{
   return b.ilt(bits, b.imm_like(bits, 0));
}

Value rounds_away(Builder& b, Value negative, ConversionRounding rounding)
{
   return rounding == Up ? b.inot(negative) : rounding == Down ? negative : b.imm_bool(false);
}

/// `nearest` is `value` in fewer bits, and `widened` is that in the size of `value` again. They are
/// compared as integers, which no target flushes. A quiet NaN is still a NaN after a step.
Value redirect(Builder& b, Value value, Value nearest, Value widened, ConversionRounding rounding)
{
   const Value unsigned_part = b.imm_like(value, bit_mask(b.size_of(value) - 1));
   const Value exact = b.iand(value, unsigned_part);
   const Value rounded = b.iand(widened, unsigned_part);
   const auto count = [&](Value flag) {
      return b.convert(flag, BaseType::Bool, {BaseType::Uint, b[nearest].bit_size});
   };
   const Value outward = b.iadd(nearest, count(b.ult(rounded, exact)));
   const Value inward = b.isub(nearest, count(b.ult(exact, rounded)));
   return b.bcsel(rounds_away(b, is_negative(b, value), rounding), outward, inward);
}

Value float_to_float(Builder& b, Value value, unsigned size, ConversionRounding rounding)
{
   if (rounding == NearestEven || rounding == TowardZero)
      return b.alu(rounding_op(BaseType::Float, size, rounding), value);
   // A step from a flushed result would land on the wrong denormal.
   if (b.size_of(value) == 32)
      return build_pack_half(b, value, rounding);
   const Value nearest = b.alu(rounding_op(BaseType::Float, size, NearestEven), value);
   const Value result = redirect(b, value, nearest, b.f2f64(nearest), rounding);
   // Doubles have no such way, so where denormals equal zero the step is flushed as well.
   const Value sign = b.iand(result, b.imm(~bit_mask(size - 1), size));
   return b.bcsel(b.feq(result, b.imm(0, size)), sign, result);
}

Value integer_to_float(Builder& b, Value value, AluType from, AluType to,
                       ConversionRounding rounding)
{
   const Value result = b.alu(rounding_op(from.base, to.bit_size, rounding), value);
   if (rounding == NearestEven || rounding == TowardZero)
      return result;
   const Value is_inexact = b.ine(b.convert(result, BaseType::Float, from), value);
   const Value negative = is_signed(from) ? is_negative(b, value) : b.imm_bool(false);
   const Value steps = b.iand(is_inexact, rounds_away(b, negative, rounding));
   return b.iadd(result, b.convert(steps, BaseType::Bool, {BaseType::Uint, to.bit_size}));
}

Value round_to_integer(Builder& b, Value value, ConversionRounding rounding)
{
   switch (rounding) {
   case NearestEven: return b.fround_even(value);
   case Up: return b.fceil(value);
   case Down: return b.ffloor(value);
   default: return value;
   }
}

/// What the hardware's conversion makes of NaN and of values out of range is not known, so it is
/// given none.
Value saturate_float(Builder& b, Value value, AluType to)
{
   if (b.size_of(value) == 16)
      value = b.f2f32(value);
   const unsigned precision = digits({BaseType::Float, b[value].bit_size});
   const double limit = std::ldexp(1, static_cast<int>(digits(to)));
   const double gap = std::fmax(std::ldexp(limit, -static_cast<int>(precision)), 1);

   const Value raised = b.fmax(value, b.imm_float_like(value, is_signed(to) ? -limit : 0));
   const Value clamped = b.fmin(raised, b.imm_float_like(value, limit - gap));
   Value result = b.convert(clamped, BaseType::Float, to);
   if (gap > 1) // The largest integer is no float.
      result = b.bcsel(b.fge(value, b.imm_float_like(value, limit)),
                       b.imm_like(result, bit_mask(digits(to))), result);
   return is_signed(to) ? b.bcsel(b.feq(value, value), result, b.imm_like(result, 0)) : result;
}

Value saturate_integer(Builder& b, Value value, AluType from, AluType to)
{
   const uint64_t largest = bit_mask(digits(to));
   if (is_signed(from))
      value = b.imax(value, b.imm_like(value, is_signed(to) ? ~largest : 0));
   if (digits(from) > digits(to))
      value = b.alu(is_signed(from) ? Op::imin : Op::umin, value, b.imm_like(value, largest));
   return b.convert(value, from.base, to);
}

} // namespace

Conversion::Conversion(const Shader& shader, const Instr& instr)
   : from{instr.source_type(), shader[instr.source(0)].bit_size},
     to{instr.base_type(), instr.bit_size},
     rounding(can_round(from, to, instr.rounding()) ? instr.rounding() : Undefined),
     saturate(instr.saturate() && can_saturate(from, to))
{
}

Value Conversion::build(Builder& b, Value value) const
{
   if (is_plain())
      return b.convert(value, from.base, to);
   if (is_float(to))
      return is_float(from) ? float_to_float(b, value, to.bit_size, rounding)
                            : integer_to_float(b, value, from, to, rounding);
   if (!is_float(from))
      return saturate_integer(b, value, from, to);
   value = round_to_integer(b, value, rounding);
   return saturate ? saturate_float(b, value, to) : b.convert(value, BaseType::Float, to);
}

Value build_pack_half(Builder& b, Value value, ConversionRounding rounding)
{
   const Value nearest = b.pack_half(value);
   if (rounding == Undefined || rounding == NearestEven)
      return nearest;
   return redirect(b, value, nearest, b.unpack_half(nearest), rounding);
}

} // namespace halfpipe::nir
