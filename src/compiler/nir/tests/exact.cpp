#include "compiler/nir/tests/exact.h"

#include "util/bits.h"

#include <algorithm>
#include <string_view>

namespace halfpipe::nir {
namespace {

constexpr mpfr_prec_t precision = 4400;

struct Format {
   explicit Format(unsigned size)
      : fraction_bits(size == 16   ? 10
                      : size == 32 ? 23
                                   : 52),
        all_ones(static_cast<long>(bit_mask(size - 1 - fraction_bits))),
        smallest_unit(1 - all_ones / 2 - fraction_bits)
   {
   }

   int fraction_bits;
   long all_ones;      ///< The exponent field of an infinity.
   long smallest_unit; ///< The logarithm of the smallest denormal.
};

bool flushes(unsigned size, FloatMode mode)
{
   return size == 16 ? mode.flush_16 : size == 32 && mode.flush_32;
}

mpfr_rnd_t direction(Rounding rounding)
{
   constexpr mpfr_rnd_t directions[] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
   return directions[static_cast<size_t>(rounding)];
}

} // namespace

Exact::Exact()
{
   mpfr_init2(value_, precision);
}

Exact::Exact(uint64_t bits, AluType type, FloatMode mode)
{
   mpfr_init2(value_, 64);
   const unsigned size = type.bit_size;
   if (type.base == BaseType::Int)
      mpfr_set_si(value_, sign_extend(bits, size), MPFR_RNDN);
   else
      mpfr_set_ui(value_, bits, MPFR_RNDN);
   if (type.base != BaseType::Float)
      return;

   const Format format(size);
   const long exponent = static_cast<long>(bits >> format.fraction_bits) & format.all_ones;
   const uint64_t fraction = bits & bit_mask(format.fraction_bits);
   if (exponent == format.all_ones)
      fraction ? mpfr_set_nan(value_) : mpfr_set_inf(value_, 1);
   else if (exponent)
      mpfr_set_ui_2exp(value_, fraction | uint64_t{1} << format.fraction_bits,
                       format.smallest_unit + exponent - 1, MPFR_RNDN);
   else
      mpfr_set_ui_2exp(value_, flushes(size, mode) ? 0 : fraction, format.smallest_unit, MPFR_RNDN);
   mpfr_setsign(value_, value_, bits >> (size - 1), MPFR_RNDN);
}

uint64_t Exact::to_float_bits(unsigned size, Rounding rounding, FloatMode mode)
{
   const Format format(size);
   const uint64_t infinity = format.all_ones << format.fraction_bits;
   if (mpfr_nan_p(value_))
      return infinity | uint64_t{1} << (format.fraction_bits - 1);
   const bool negative = mpfr_signbit(value_);
   const uint64_t sign = uint64_t{negative} << (size - 1);
   if (!mpfr_regular_p(value_))
      return sign | (mpfr_inf_p(value_) ? infinity : 0);

   // A float's bits are its count of last places, plus one binade for each doubling of that place.
   const long unit =
      std::max(mpfr_get_exp(value_) - 1 - format.fraction_bits, format.smallest_unit);
   Exact units(0, {BaseType::Uint, 64}, mode);
   mpfr_set_prec(units, mpfr_get_prec(value_));
   mpfr_mul_2si(units, value_, -unit, MPFR_RNDN);
   const uint64_t binades = std::min(unit - format.smallest_unit, format.all_ones - 1);
   const uint64_t bits =
      (binades << format.fraction_bits) + std::abs(mpfr_get_si(units, direction(rounding)));
   if (bits >= infinity) {
      const bool away = rounding == (negative ? Rounding::Down : Rounding::Up);
      return sign | (away || rounding == Rounding::NearestEven ? infinity : infinity - 1);
   }
   return sign | (flushes(size, mode) && !(bits & infinity) ? 0 : bits);
}

uint64_t Exact::to_bits(AluType type, Rounding rounding, FloatMode mode)
{
   if (type.base == BaseType::Float)
      return to_float_bits(type.bit_size, rounding, mode);
   const uint64_t mask = bit_mask(type.bit_size);
   // MPFR itself saturates at 64 bits, and gives 0 for NaN.
   if (type.base == BaseType::Uint)
      return std::min<uint64_t>(mpfr_get_ui(value_, direction(rounding)), mask);
   const auto largest = static_cast<long>(mask >> 1);
   return std::clamp(mpfr_get_si(value_, direction(rounding)), ~largest, largest) & mask;
}

bool Exact::fits(AluType integer, Rounding rounding)
{
   Exact whole(0, {BaseType::Uint, 64}, {});
   mpfr_rint(whole, value_, direction(rounding));
   return mpfr_equal_p(whole, Exact(to_bits(integer, rounding, {}), integer, {}));
}

Rounding rounding_of(Op conversion, FloatMode mode)
{
   const std::string_view name = info(conversion).name;
   if (name.ends_with("_rtne") || name.ends_with("_rtz"))
      return name.ends_with("_rtz") ? Rounding::TowardZero : Rounding::NearestEven;
   return name.starts_with("f2") ? mode.narrowing : mode.int_to_float;
}

} // namespace halfpipe::nir
