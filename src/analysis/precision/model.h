// What 16 bits do to a number. The languages leave much of that to the GPU.

#pragma once

#include "util/half.h"

#include <string>
#include <string_view>

namespace halfpipe::precision {

constexpr float largest_half = 65504;
constexpr float smallest_normal_half = 0x1p-14f;

/// The defaults are the Adreno's, under Vulkan.
struct Model {
   Rounding conversions = Rounding::TowardZero;
   Rounding arithmetic = Rounding::NearestEven;
   bool flushes_denormals = true;
   bool clamps_overflow = false;

   /// From words with commas between them, of which later ones override earlier ones. Throws an
   /// Error that lists the words.
   static Model parse(std::string_view words);
   std::string describe() const;

   /// Takes and gives the bits of a 32-bit float.
   uint32_t round(uint32_t bits, Rounding rounding) const
   {
      constexpr uint32_t lowest = 0x38800000; // 2^-14
      constexpr uint32_t highest = 0x477fe000;
      if ((bits & 0x7fffffff) - lowest <= highest - lowest) [[likely]]
         return round_significand(bits, rounding);
      return round_out_of_range(bits, rounding);
   }

   /// To 11 digits, as if a half had a float's exponents.
   static uint32_t round_significand(uint32_t bits, Rounding rounding)
   {
      const uint32_t carry = rounding == Rounding::NearestEven ? 0xfff + (bits >> 13 & 1) : 0;
      return (bits + carry) & ~0x1fffu;
   }

private:
   uint32_t round_out_of_range(uint32_t bits, Rounding rounding) const;
};

} // namespace halfpipe::precision
