// The functions that the expressions of tables/opcodes.py call.
//
// Floats are computed in double and then rounded. For +, *, / and sqrt of 16 and 32-bit floats that
// equals rounding once, since a double has more than twice their digits.

#pragma once

#include "compiler/nir/target.h"
#include "util/bits.h"

#include <cassert>
#include <cmath>

namespace halfpipe::nir {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

double read_other_float(uint64_t word, unsigned bits, FloatMode mode);
uint64_t write_other_float(double value, unsigned bits, Rounding rounding, FloatMode mode);

inline double read_float(uint64_t word, unsigned bits, FloatMode mode)
{
   if (bits == 32 && (word & 0x7f800000)) [[likely]]
      return std::bit_cast<float>(static_cast<uint32_t>(word));
   return read_other_float(word, bits, mode);
}

inline uint64_t write_float(double value, unsigned bits, Rounding rounding, FloatMode mode)
{
   if (bits == 32 && rounding == Rounding::NearestEven && std::fabs(value) >= 0x1p-126) [[likely]]
      return std::bit_cast<uint32_t>(static_cast<float>(value));
   return write_other_float(value, bits, rounding, mode);
}

/// A double that rounds to a float of size `bits` as the integer itself would.
double integer_to_double(Int128 value, unsigned bits, Rounding rounding);
int64_t float_to_signed(double value, unsigned bits);
uint64_t float_to_unsigned(double value, unsigned bits);
double multiply_add(double a, double b, double c, unsigned bits, FloatMode mode);
double fused_multiply_add(double a, double b, double c, unsigned bits);
double quantize_to_half(double value);
uint64_t reverse_bits(uint64_t value);

// These round to the nearest float or half, whatever the last bits of the host's library are.
double sine(double x);
double cosine(double x);
double power_of_two(double x);
double binary_logarithm(double x);

/// Ignores a NaN, and takes -0 to be below +0.
inline double min_number(double a, double b)
{
   return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

struct SplitFloat {
   double significand;
   int exponent;
};

inline SplitFloat split_float(double value)
{
   SplitFloat parts{value, 0};
   if (std::isfinite(value))
      parts.significand = std::frexp(value, &parts.exponent);
   return parts;
}

inline uint64_t magnitude(int64_t value)
{
   return value < 0 ? -static_cast<uint64_t>(value) : value;
}

inline Int128 saturate_signed(Int128 value, unsigned bits)
{
   const Int128 largest = bit_mask(bits - 1);
   return value > largest ? largest : value < ~largest ? ~largest : value;
}

inline int highest_bit(uint64_t value)
{
   return 63 - std::countl_zero(value);
}

inline uint64_t field_mask(uint64_t count)
{
   return bit_mask(count < 64 ? count : 64);
}

inline int64_t signed_field(uint64_t value, uint64_t count)
{
   return count ? sign_extend(value, count < 64 ? count : 64) : 0;
}

inline uint64_t insert_field(uint64_t base, uint64_t field, uint64_t offset, uint64_t count)
{
   const uint64_t mask = field_mask(count) << offset;
   return (base & ~mask) | (field << offset & mask);
}

} // namespace halfpipe::nir
