// Sets of invocations. The device hands an engine its work in batches, and an invocation is known
// by its index in the batch.

#pragma once

#include "util/bits.h"

#include <array>
#include <cassert>

namespace halfpipe::device {

/// The size of the widest wave. An engine with narrower waves splits a batch among several, and
/// runs the lowest invocations first.
constexpr unsigned max_batch_size = 128;
constexpr unsigned max_batch_quads = max_batch_size / 4;

template <typename T>
using PerInvocation = std::array<T, max_batch_size>;

/// Bit n stands for invocation n of a batch.
using InvocationMask = unsigned __int128;

constexpr InvocationMask invocation_bit(unsigned invocation)
{
   return InvocationMask{1} << invocation;
}

constexpr InvocationMask first_invocations(unsigned count)
{
   return count >= max_batch_size ? ~InvocationMask{0} : invocation_bit(count) - 1;
}

constexpr bool has_invocation(InvocationMask mask, unsigned invocation)
{
   return mask >> invocation & 1;
}

constexpr unsigned lowest_invocation(InvocationMask mask)
{
   assert(mask);
   const auto low = static_cast<uint64_t>(mask);
   return low ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(mask >> 64));
}

constexpr unsigned highest_invocation(InvocationMask mask)
{
   assert(mask);
   const auto high = static_cast<uint64_t>(mask >> 64);
   return high ? 127 - std::countl_zero(high) : 63 - std::countl_zero(static_cast<uint64_t>(mask));
}

constexpr unsigned count_invocations(InvocationMask mask)
{
   return std::popcount(static_cast<uint64_t>(mask)) +
          std::popcount(static_cast<uint64_t>(mask >> 64));
}

/// Visits the lowest invocation first.
template <typename Visit>
void for_each_invocation(InvocationMask mask, Visit visit)
{
   for (unsigned base = 0; base < max_batch_size; base += 64)
      for_each_bit(static_cast<uint64_t>(mask >> base), [&](unsigned i) { visit(base + i); });
}

/// Invocation `index` of every quad.
constexpr InvocationMask invocation_of_each_quad(unsigned index)
{
   return ~InvocationMask{0} / 15 << index;
}

/// All four invocations of each quad that has one in `mask`.
constexpr InvocationMask whole_quads(InvocationMask mask)
{
   return ((mask | mask >> 1 | mask >> 2 | mask >> 3) & invocation_of_each_quad(0)) * 15;
}

} // namespace halfpipe::device
