// How a GPU rounds to 16 bits. GLSL and SPIR-V leave much of that open, so the user picks a model.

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

   /// Parses a list of words with commas between them. Later words override earlier ones. An
   /// unknown word throws an Error that lists the known ones.
   static Model parse(std::string_view words);
   std::string describe() const;

   /// Takes and gives the bits of a 32-bit float.
   uint32_t round(uint32_t bits, Rounding rounding) const
   {
      constexpr uint32_t lowest = 0x38800000;  // 2^-14
      constexpr uint32_t highest = 0x477fe000; // 65504
      if ((bits & 0x7fffffff) - lowest <= highest - lowest) [[likely]]
         return round_significand(bits, rounding);
      return round_out_of_range(bits, rounding);
   }

   /// Rounds to the 11 significant bits of a half, but keeps a float's range of exponents.
   static uint32_t round_significand(uint32_t bits, Rounding rounding)
   {
      const uint32_t carry = rounding == Rounding::NearestEven ? 0xfff + (bits >> 13 & 1) : 0;
      return (bits + carry) & ~0x1fffu;
   }

private:
   uint32_t round_out_of_range(uint32_t bits, Rounding rounding) const;
};

} // namespace halfpipe::precision
