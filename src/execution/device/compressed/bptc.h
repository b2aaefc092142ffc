// What BC6H and BC7 share. A *partition* divides a block's texels among up to three *subsets*, and
// each subset has two endpoints. Each texel has an index, which says how far it lies between them.

#pragma once

#include "execution/device/memory.h"
#include "util/bits.h"

#include <array>

namespace halfpipe::device::bptc {

constexpr unsigned block_texels = 16;

/// Takes fields from the low end of a block.
class BitReader {
public:
   explicit BitReader(Memory block) : bits_(Bits{block.load(8, 8)} << 64 | block.load(0, 8)) {}

   unsigned take(unsigned count)
   {
      const unsigned field = bits_ & bit_mask(count);
      bits_ >>= count;
      return field;
   }

private:
   using Bits = unsigned __int128;
   Bits bits_;
};

struct Partition {
   unsigned subsets = 1;
   unsigned number = 0; ///< Below 64.

   unsigned subset_of(unsigned texel) const;
   /// One texel of each subset leaves out the highest bit of its index, which is 0.
   bool is_anchor(unsigned texel) const;
};

/// In 64ths of the way to the second endpoint.
using Weights = std::array<int, block_texels>;

Weights take_weights(BitReader& in, const Partition& partition, unsigned index_bits);

constexpr int interpolate(int first, int second, int weight)
{
   return (first * (64 - weight) + second * weight + 32) >> 6;
}

} // namespace halfpipe::device::bptc
