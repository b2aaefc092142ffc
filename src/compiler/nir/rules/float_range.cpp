#include "compiler/nir/arithmetic.h"
#include "compiler/nir/rules/ranges.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr unsigned max_depth = 5;
constexpr double infinity = INFINITY;
constexpr FloatRange anything{-infinity, infinity, true, false};

bool is_finite(FloatRange x)
{
   return !x.may_be_nan && x.min > -infinity && x.max < infinity;
}

FloatRange negated(FloatRange x)
{
   return {-x.max, -x.min, x.may_be_nan, x.is_integral};
}

FloatRange absolute(FloatRange x)
{
   return {std::max({x.min, -x.max, 0.0}), std::max(-x.min, x.max), x.may_be_nan, x.is_integral};
}

FloatRange either(FloatRange a, FloatRange b)
{
   return {std::min(a.min, b.min), std::max(a.max, b.max), a.may_be_nan || b.may_be_nan,
           a.is_integral && b.is_integral};
}

/// Of fmax. For a NaN it gives the other operand if it `skips_nan`, and otherwise either.
FloatRange larger(FloatRange a, FloatRange b, bool skips_nan)
{
   FloatRange range = either(a, b);
   for (const FloatRange& operand : {a, b}) {
      if (!operand.may_be_nan)
         range.min = std::max(range.min, operand.min);
   }
   if (skips_nan)
      range.may_be_nan = a.may_be_nan && b.may_be_nan;
   return range;
}

FloatRange sum(FloatRange a, FloatRange b)
{
   // fmax and fmin turn the NaN of opposite infinities into no bound.
   return {std::fmax(a.min + b.min, -infinity), std::fmin(a.max + b.max, infinity),
           !is_finite(a) || !is_finite(b), a.is_integral && b.is_integral};
}

FloatRange product(FloatRange a, FloatRange b)
{
   const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
   const auto [min, max] = std::minmax(
      {times(a.min, b.min), times(a.min, b.max), times(a.max, b.min), times(a.max, b.max)});
   return {min, max, !is_finite(a) || !is_finite(b), a.is_integral && b.is_integral};
}

/// Holds whichever way the values are rounded to `size` bits, and whether or not they are flushed.
FloatRange rounded(FloatRange x, unsigned size)
{
   const auto down = [&](double bound) {
      constexpr FloatMode mode = FloatMode::ieee();
      const double lower = read_float(write_float(bound, size, Rounding::Down, mode), size, mode);
      const double largest = size == 16 ? 65504 : 0x1.fffffep127;
      return lower > 0 && lower < (size == 16 ? 0x1p-14 : 0x1p-126) ? 0 : std::min(lower, largest);
   };
   return {down(x.min), -down(-x.max), x.may_be_nan, x.is_integral};
}

FloatRange of_integer(const Shader& shader, const Instr& conversion, unsigned depth)
{
   const bool is_signed = conversion.info().sources[0].base == BaseType::Int;
   if (shader[conversion.source(0)].bit_size > 32)
      return {is_signed ? -0x1p63 : 0, 0x1p64, false, true};
   const IntegerRange x = integer_range(shader, conversion.source(0), depth + 1);
   if (is_signed || x.min >= 0)
      return {static_cast<double>(x.min), static_cast<double>(x.max), false, true};
   return {0, static_cast<double>(x.unsigned_max()), false, true};
}

FloatRange unrounded(const Shader& shader, const Instr& alu, unsigned depth)
{
   const auto source = [&](unsigned i) {
      const FloatRange range = float_range(shader, alu.source(i), depth + 1);
      return alu.flags.has(Flag::Relaxed) ? rounded(range, 16) : range;
   };
   const bool skips_nan = shader.options.target.guarantees.min_max_skip_nan;
   switch (alu.op) {
   case Op::fneg: return negated(source(0));
   case Op::fabs: return absolute(source(0));
   case Op::fsat: return {0, 1, !skips_nan && source(0).may_be_nan, false};
   case Op::fsign: return {-1, 1, false, true};
   case Op::ffloor:
   case Op::fceil:
   case Op::ftrunc:
   case Op::fround_even: {
      const FloatRange a = source(0);
      return {std::floor(a.min), std::ceil(a.max), a.may_be_nan, true};
   }
   case Op::fadd: return sum(source(0), source(1));
   case Op::fmul: {
      const FloatRange a = source(0);
      return alu.source(0) == alu.source(1) ? product(absolute(a), absolute(a))
                                            : product(a, source(1));
   }
   case Op::fmax: return larger(source(0), source(1), skips_nan);
   case Op::fmin: return negated(larger(negated(source(0)), negated(source(1)), skips_nan));
   case Op::bcsel: return either(source(1), source(2));
   // The hardware's special functions are not exact, so only their sign is known.
   case Op::fsqrt:
   case Op::fexp2: return {0, infinity, true, false};
   default: break;
   }
   if (!alu.is(Trait::Conversion) || alu.info().result.base != BaseType::Float)
      return anything;
   switch (alu.info().sources[0].base) {
   case BaseType::Bool: return {0, 1, false, true};
   case BaseType::Float: return source(0);
   default: return of_integer(shader, alu, depth);
   }
}

} // namespace

FloatRange float_range(const Shader& shader, Value value, unsigned depth)
{
   const Instr& instr = shader[value];
   if (instr.bit_size > 32)
      return anything;
   if (instr.is_constant()) {
      const double x = read_float(instr.bits(), instr.bit_size, shader.options.target.float_mode);
      return std::isnan(x) ? anything : FloatRange{x, x, false, x == std::floor(x)};
   }
   if (!instr.is_alu() || depth == max_depth)
      return anything;
   const FloatRange range = unrounded(shader, instr, depth);
   const bool is_open = range.max == infinity && (range.min == -infinity || range.min == 0);
   return is_open ? range : rounded(range, instr.flags.has(Flag::Relaxed) ? 16 : instr.bit_size);
}

} // namespace halfpipe::nir
