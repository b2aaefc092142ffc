#include "util/half.h"

#include "util/bits.h"

namespace halfpipe {
namespace {

constexpr uint16_t infinity = 0x7c00;
constexpr uint16_t largest = 0x7bff;

} // namespace

float half_to_float(uint16_t bits)
{
   const uint32_t sign = uint32_t{bits & 0x8000u} << 16;
   const uint32_t magnitude = bits & 0x7fffu;
   if (magnitude >= infinity)
      return std::bit_cast<float>(sign | 0x7f800000u | magnitude << 13);
   if (magnitude >= 0x400)
      return std::bit_cast<float>(sign | ((magnitude << 13) + ((127 - 15) << 23)));
   const float denormal = static_cast<float>(magnitude) * 0x1p-24f;
   return sign ? -denormal : denormal;
}

uint16_t to_half(double value, Rounding rounding)
{
   const auto bits = std::bit_cast<uint64_t>(value);
   const uint16_t sign = bits >> 48 & 0x8000;
   const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023;
   const uint64_t fraction = bits & bit_mask(52);
   if (exponent == 1024)
      return fraction ? 0x7e00 : sign | infinity;
   if (value == 0)
      return sign;

   const bool nearest = rounding == Rounding::NearestEven;
   const bool away = rounding == (sign ? Rounding::Down : Rounding::Up);
   if (exponent > 15)
      return sign | (nearest || away ? infinity : largest);
   if (exponent < -25)
      return sign | away;

   // A carry out of the significand lands in the exponent, which is what rounding up needs.
   const uint64_t significand = fraction | uint64_t{1} << 52;
   const bool normal = exponent >= -14;
   const unsigned dropped = normal ? 42 : 28 - exponent;
   const uint32_t kept = (significand >> dropped) + (normal ? (exponent + 14) << 10 : 0);
   const uint64_t rest = significand & bit_mask(dropped);
   const uint64_t tie = uint64_t{1} << (dropped - 1);
   const bool up = nearest ? rest > tie || (rest == tie && kept & 1) : away && rest;
   return sign | (kept + up);
}

} // namespace halfpipe
