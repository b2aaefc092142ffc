// The Adreno's two float formats on the host. Denormals are flushed on the way in and out, keeping
// their sign, and every NaN result is the quiet one. The code has no branches, so that it
// vectorises.

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace halfpipe::sim {

struct F32 {
   static constexpr uint32_t sign = 0x80000000;
   static constexpr uint32_t infinity = 0x7f800000;
   static constexpr uint32_t quiet_nan = 0x7fc00000;

   static uint32_t flushed(uint32_t bits) { return bits & infinity ? bits : bits & sign; }

   static float load(uint32_t bits) { return std::bit_cast<float>(flushed(bits)); }

   static uint32_t store(float value)
   {
      const uint32_t bits = flushed(std::bit_cast<uint32_t>(value));
      return value != value ? quiet_nan : bits;
   }
};

/// Halves are computed as floats. With 24 bits against 11, rounding twice changes no sum or
/// product.
struct F16 {
   static constexpr uint32_t sign = 0x8000;
   static constexpr uint32_t infinity = 0x7c00;
   static constexpr uint32_t quiet_nan = 0x7e00;

   static uint32_t flushed(uint32_t bits) { return bits & infinity ? bits : bits & sign; }

   static float load(uint32_t bits)
   {
      const uint32_t exponent = bits & infinity;
      uint32_t magnitude = ((bits & 0x7fff) << dropped_bits) + bias_difference;
      magnitude |= exponent == infinity ? F32::infinity : 0;
      return std::bit_cast<float>((bits & sign) << 16 | (exponent ? magnitude : 0));
   }

   /// To nearest even.
   static uint32_t store(float value)
   {
      // Half a denormal's step below the least normal number. From here up, IEEE rounds to that.
      constexpr int32_t rounds_to_normal = least_normal - (1 << dropped_bits);
      const int32_t magnitude = std::bit_cast<int32_t>(value) & 0x7fffffff;
      const int32_t bias = 0xfff + (magnitude >> dropped_bits & 1) - bias_difference;
      int32_t result = (magnitude + bias) >> dropped_bits;
      result = magnitude < least_normal ? 0x400 : result;
      result = magnitude >= two_to_the_16 ? int32_t{infinity} : result;
      return with_sign_of(value, magnitude < rounds_to_normal ? 0 : result);
   }

   /// Only an infinity gives one.
   static uint32_t store_toward_zero(float value)
   {
      const int32_t magnitude = std::bit_cast<int32_t>(value) & 0x7fffffff;
      int32_t result = (magnitude - bias_difference) >> dropped_bits;
      result = magnitude >= two_to_the_16 ? int32_t{infinity} - 1 : result;
      result = magnitude == int32_t{F32::infinity} ? int32_t{infinity} : result;
      return with_sign_of(value, magnitude < least_normal ? 0 : result);
   }

private:
   static constexpr int dropped_bits = 13;
   // As the bits of a float.
   static constexpr int32_t bias_difference = (127 - 15) << 23;
   static constexpr int32_t least_normal = (127 - 14) << 23;
   static constexpr int32_t two_to_the_16 = (127 + 16) << 23;

   static uint32_t with_sign_of(float value, uint32_t magnitude)
   {
      const uint32_t bits = (std::bit_cast<uint32_t>(value) >> 16 & sign) | magnitude;
      return value != value ? quiet_nan : bits;
   }
};

/// As cov.f32f16 with no rounding field.
inline uint32_t narrow_float(uint32_t bits)
{
   return F16::store_toward_zero(std::bit_cast<float>(bits));
}

/// As cov.f16f32.
inline uint32_t widen_float(uint32_t bits)
{
   return F32::store(F16::load(bits));
}

} // namespace halfpipe::sim
