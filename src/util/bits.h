#pragma once

#include <bit>
#include <cstdint>

namespace halfpipe {

/// The low `bits` bits set, for 0 to 64.
constexpr uint64_t bit_mask(unsigned bits)
{
   return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
}

/// The low `bits` bits of `value`, read as two's complement.
constexpr int64_t sign_extend(uint64_t value, unsigned bits)
{
   return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

constexpr uint32_t div_round_up(uint32_t value, uint32_t divisor)
{
   return (value + divisor - 1) / divisor;
}

constexpr uint32_t align_up(uint32_t value, uint32_t alignment)
{
   return div_round_up(value, alignment) * alignment;
}

/// Calls `visit` with the index of each set bit, lowest first.
template <typename Visit>
constexpr void for_each_bit(uint64_t mask, Visit visit)
{
   for (; mask; mask &= mask - 1)
      visit(static_cast<unsigned>(std::countr_zero(mask)));
}

} // namespace halfpipe
