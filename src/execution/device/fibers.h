// Sets of fibers, which are the invocations of a batch or a wave.

#pragma once

#include "util/bits.h"

#include <array>

namespace halfpipe::device {

/// The widest wave. An engine with narrower ones runs a batch as several, lowest fibers first.
constexpr unsigned max_batch_fibers = 128;
constexpr unsigned max_batch_quads = max_batch_fibers / 4;

template <typename T>
using PerFiber = std::array<T, max_batch_fibers>;

/// Bit n stands for fiber n of a batch.
using FiberMask = unsigned __int128;

constexpr FiberMask fiber_bit(unsigned fiber)
{
   return FiberMask{1} << fiber;
}

constexpr FiberMask first_fibers(unsigned count)
{
   return count >= max_batch_fibers ? ~FiberMask{0} : fiber_bit(count) - 1;
}

constexpr bool has_fiber(FiberMask mask, unsigned fiber)
{
   return mask >> fiber & 1;
}

/// `mask` must not be empty, here and in the next.
constexpr unsigned lowest_fiber(FiberMask mask)
{
   const auto low = static_cast<uint64_t>(mask);
   return low ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(mask >> 64));
}

constexpr unsigned highest_fiber(FiberMask mask)
{
   const auto high = static_cast<uint64_t>(mask >> 64);
   return high ? 127 - std::countl_zero(high) : 63 - std::countl_zero(static_cast<uint64_t>(mask));
}

constexpr unsigned count_fibers(FiberMask mask)
{
   return std::popcount(static_cast<uint64_t>(mask)) +
          std::popcount(static_cast<uint64_t>(mask >> 64));
}

/// Lowest first.
template <typename Visit>
void for_each_fiber(FiberMask mask, Visit visit)
{
   for (unsigned base = 0; base < max_batch_fibers; base += 64)
      for_each_bit(static_cast<uint64_t>(mask >> base), [&](unsigned i) { visit(base + i); });
}

/// Fiber `index` of every quad.
constexpr FiberMask fiber_of_each_quad(unsigned index)
{
   return ~FiberMask{0} / 15 << index;
}

/// All four fibers of each quad that has one in `mask`.
constexpr FiberMask whole_quads(FiberMask mask)
{
   return ((mask | mask >> 1 | mask >> 2 | mask >> 3) & fiber_of_each_quad(0)) * 15;
}

} // namespace halfpipe::device
