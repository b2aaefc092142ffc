// Division and square root. By default they have OpenCL's accuracy of a few ulp. With the
// decoration FPRoundingMode, as in SPV_INTEL_rounded_divide_sqrt, they are correctly rounded.
//
// The hardware has only estimates, and no fused multiply-add to measure their error with. So the
// rounded forms work on the significands as integers. The remainder of a good estimate is small, so
// the low 32 bits of the products give it exactly. It corrects the estimate to within one unit, and
// a second remainder then settles the last bit. This holds for estimates up to 30 ulp off.

#include "compiler/spirv/formulas.h"
#include "compiler/spirv/opencl/opencl.h"
#include "util/bits.h"

namespace halfpipe::spirv {
namespace {

constexpr unsigned fraction_bits = 23;
constexpr uint32_t exponent_mask = 0xff;
constexpr int exponent_bias = 127;

/// If the float is normal, its magnitude is significand * 2^exponent.
struct Split {
   Value significand; ///< An integer of 24 bits.
   Value exponent;
   Value is_normal;
};

Split split(Builder& b, Value x)
{
   const Value biased = b.iand(b.ushr(x, b.imm(fraction_bits)), b.imm(exponent_mask));
   const Value fraction = b.iand(x, b.imm(bit_mask(fraction_bits)));
   return {b.ior(fraction, b.imm(1U << fraction_bits)),
           b.isub(biased, b.imm(exponent_bias + fraction_bits)),
           b.ult(b.isub(biased, b.imm(1)), b.imm(exponent_mask - 1))};
}

/// The integer nearest to `remainder`, which has a sign, times `scale`.
Value correction(Builder& b, Value remainder, Real scale)
{
   return b.f2i32((scale * b.i2f32(remainder)).apply(Op::fround_even));
}

/// dividend * 2^26 / divisor, of two significands. It has at least 26 bits, and the last is set if
/// anything was cut off, so that a conversion to float rounds it as it would the exact quotient.
Value sticky_quotient(Builder& b, Value dividend, Value divisor)
{
   const Value shifted = b.ishl(dividend, b.imm(25));
   const auto remainder_of = [&](Value quotient) {
      return b.isub(shifted, b.imul(quotient, divisor));
   };
   const Real reciprocal = Real{b, b.u2f32(divisor)}.rcp();
   const Value estimate = b.f2u32(reciprocal * b.u2f32(dividend) * 0x1p25);
   const Value nearest = b.iadd(estimate, correction(b, remainder_of(estimate), reciprocal));
   const Value remainder = remainder_of(nearest);
   const Value floor = b.iadd(nearest, b.ishr(remainder, b.imm(31)));
   const Value is_inexact = b.b2i32(b.ine(remainder, b.imm(0)));
   return b.ior(b.ishl(floor, b.imm(1)), is_inexact);
}

Value rounded_quotient(Builder& b, Value x, Value y)
{
   const Without exact(b, nir::float_freedoms);
   const Split dividend = split(b, x);
   const Split divisor = split(b, y);
   const Value digits = b.u2f32_rtne(sticky_quotient(b, dividend.significand, divisor.significand));
   const Value exponent = b.isub(b.isub(dividend.exponent, divisor.exponent), b.imm(26));
   // ldexp would round a denormal a second time, perhaps up to the least normal float.
   const Value is_denormal =
      b.ilt(b.iadd(b.ushr(digits, b.imm(fraction_bits)), exponent), b.imm(1));
   const Value magnitude = b.bcsel(is_denormal, b.imm(0), b.ldexp(digits, exponent));
   const Value quotient = copy_sign(b, magnitude, b.ixor(x, y));
   // Otherwise the result is a zero, an infinity or NaN, which needs no rounding.
   const Value is_ordinary = b.iand(dividend.is_normal, divisor.is_normal);
   return b.bcsel(is_ordinary, quotient, divide_accurately(b, x, y));
}

/// The integer nearest to the root of significand * 2^shift. The root has 24 bits.
Value nearest_root(Builder& b, Value significand, Value shift)
{
   const Value shifted = b.ishl(significand, shift);
   const auto remainder_of = [&](Value root) { return b.isub(shifted, b.imul(root, root)); };
   const Real root = Real{b, b.ldexp(b.u2f32(significand), shift)}.sqrt();
   const Value estimate = b.f2u32(root);
   const Real slope = root.rcp() * 0.5;
   const Value near = b.iadd(estimate, correction(b, remainder_of(estimate), slope));
   // (near + 1/2)^2 is near^2 + near + 1/4, and (near - 1/2)^2 is near^2 - near + 1/4.
   const Value remainder = remainder_of(near);
   const Value raised = b.iadd(near, b.b2i32(b.ilt(near, remainder)));
   return b.isub(raised, b.b2i32(b.ige(b.ineg(near), remainder)));
}

Value rounded_root(Builder& b, Value x)
{
   const Without exact(b, nir::float_freedoms);
   const Split parts = split(b, x);
   // A shift of 23 or 24 leaves an even exponent.
   const Value shift = b.isub(b.imm(24), b.iand(parts.exponent, b.imm(1)));
   const Value digits = b.u2f32(nearest_root(b, parts.significand, shift));
   const Value root = b.ldexp(digits, b.ishr(b.isub(parts.exponent, shift), b.imm(1)));
   const Value is_ordinary = b.iand(parts.is_normal, b.ige(x, b.imm(0)));
   return b.bcsel(is_ordinary, root, b.fsqrt(x));
}

bool must_round_correctly(Context& c)
{
   const nir::ConversionRounding asked = decorations_of(c.module, c.in.result_id()).rounding;
   if (asked == nir::ConversionRounding::Undefined)
      return false;
   if (asked != nir::ConversionRounding::NearestEven || c.result_type(Scalar::Float).bit_size != 32)
      unsupported("a division or a root can be correctly rounded only to the nearest float");
   return true;
}

/// The hardware's 16-bit root is a few ulp off.
Value accurate_root(Builder& b, Value x)
{
   return narrowed(b, b.fsqrt(b.f2f(x, 32)), b.size_of(x));
}

} // namespace

Value divide_accurately(Builder& b, Value x, Value y)
{
   if (b.flags.has(nir::Flag::Reassociate))
      return b.fdiv(x, y);
   if (b.size_of(x) == 16) {
      const Value dividend = b.f2f32(x);
      return b.f2f16_rtne(b.fdiv(dividend, b.f2f32(y)));
   }
   // The reciprocal of a huge divisor would be flushed.
   const Real divisor{b, y};
   const Value is_huge = divisor.abs() > 0x1p126;
   const Real scale = divisor.literal(1).unless(is_huge, divisor.literal(0.25));
   const Real dividend = scale * x;
   return dividend / (divisor * scale);
}

void read_kernel_division(Context& c)
{
   c.map(Scalar::Float, must_round_correctly(c) ? rounded_quotient : divide_accurately);
}

void read_kernel_root(Context& c)
{
   c.map(Scalar::Float, must_round_correctly(c) ? rounded_root : accurate_root);
}

} // namespace halfpipe::spirv
