#include "compiler/nir/arithmetic.h"

#include "compiler/nir/evaluate.h"

namespace halfpipe::nir {
namespace {

uint16_t flush_half(uint16_t bits)
{
   return bits & 0x7c00 ? bits : bits & 0x8000;
}

uint32_t flush_single(uint32_t bits)
{
   return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

/// Steps a value that was rounded to nearest back to the side that `rounding` asks for.
template <typename Float, typename Exact>
Float redirect(Float nearest, Exact exact, Rounding rounding)
{
   if (rounding == Rounding::TowardZero)
      rounding = exact > 0 ? Rounding::Down : Rounding::Up;
   if (rounding == Rounding::Down && static_cast<Exact>(nearest) > exact)
      return std::nextafter(nearest, -Float{INFINITY});
   if (rounding == Rounding::Up && static_cast<Exact>(nearest) < exact)
      return std::nextafter(nearest, Float{INFINITY});
   return nearest;
}

/// Of the two doubles around `exact`, the odd one, which keeps a trace of the lost bits for a
/// second rounding.
template <typename Exact>
double round_to_odd(Exact exact)
{
   const auto nearest = static_cast<double>(exact);
   if (static_cast<Exact>(nearest) == exact)
      return nearest;
   const double truncated = redirect(nearest, exact, Rounding::TowardZero);
   return std::bit_cast<double>(std::bit_cast<uint64_t>(truncated) | 1);
}

/// Math libraries differ in the last bits of a double. Those decide which float it becomes only if
/// it lies next to a tie, and then a long double has the digits to tell.
template <typename Function>
double settle(double x, Function function)
{
   constexpr uint64_t doubtful_ulps = 8;
   constexpr uint64_t below_tie = bit_mask(28);
   const double result = function(x);
   const uint64_t rest = (std::bit_cast<uint64_t>(result) + doubtful_ulps) & below_tie;
   if (rest > 2 * doubtful_ulps || !std::isnormal(result))
      return result;
   return round_to_odd(function(static_cast<long double>(x)));
}

} // namespace

double float_value(uint64_t bits, unsigned bit_size)
{
   return read_other_float(bits, bit_size, FloatMode::ieee());
}

uint64_t float_bits(double value, unsigned bit_size)
{
   return write_other_float(value, bit_size, Rounding::NearestEven, FloatMode::ieee());
}

double read_other_float(uint64_t word, unsigned bits, FloatMode mode)
{
   if (bits == 16)
      return half_to_float(mode.flush_16 ? flush_half(word) : word);
   if (bits == 32)
      return std::bit_cast<float>(mode.flush_32 ? flush_single(word) : static_cast<uint32_t>(word));
   return std::bit_cast<double>(word);
}

uint64_t write_other_float(double value, unsigned bits, Rounding rounding, FloatMode mode)
{
   if (bits == 16) {
      const uint16_t half = to_half(value, rounding);
      if (mode.clamp_half_overflow && (half & 0x7fff) == 0x7c00)
         return half - 1;
      return mode.flush_16 ? flush_half(half) : half;
   }
   if (std::isnan(value))
      return bits == 32 ? 0x7fc00000 : 0x7ff8000000000000;
   if (bits == 64)
      return std::bit_cast<uint64_t>(value);
   const auto single =
      std::bit_cast<uint32_t>(redirect(static_cast<float>(value), value, rounding));
   return mode.flush_32 ? flush_single(single) : single;
}

double integer_to_double(Int128 value, unsigned bits, Rounding rounding)
{
   return bits == 64 ? redirect(static_cast<double>(value), value, rounding) : round_to_odd(value);
}

int64_t float_to_signed(double value, unsigned bits)
{
   const auto largest = static_cast<int64_t>(bit_mask(bits - 1));
   const double limit = -static_cast<double>(~largest);
   if (std::isnan(value))
      return 0;
   return value >= limit ? largest : value <= -limit ? ~largest : static_cast<int64_t>(value);
}

uint64_t float_to_unsigned(double value, unsigned bits)
{
   if (!(value > 0))
      return 0;
   return value >= static_cast<double>(bit_mask(bits)) ? bit_mask(bits)
                                                       : static_cast<uint64_t>(value);
}

double multiply_add(double a, double b, double c, unsigned bits, FloatMode mode)
{
   if (mode.fused)
      return fused_multiply_add(a, b, c, bits);
   return read_float(write_float(a * b, bits, Rounding::NearestEven, mode), bits, mode) + c;
}

double fused_multiply_add(double a, double b, double c, unsigned bits)
{
   if (bits == 32)
      return std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
   return std::fma(a, b, c);
}

double quantize_to_half(double value)
{
   return half_to_float(flush_half(to_half(value)));
}

uint64_t reverse_bits(uint64_t value)
{
   uint64_t reversed = 0;
   for_each_bit(value, [&](unsigned bit) { reversed |= uint64_t{1} << (63 - bit); });
   return reversed;
}

double sine(double x)
{
   return settle(x, [](auto value) { return std::sin(value); });
}

double cosine(double x)
{
   return settle(x, [](auto value) { return std::cos(value); });
}

double power_of_two(double x)
{
   return settle(x, [](auto value) { return std::exp2(value); });
}

double binary_logarithm(double x)
{
   return settle(x, [](auto value) { return std::log2(value); });
}

} // namespace halfpipe::nir
