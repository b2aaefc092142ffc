#include "execution/device/compressed/bptc.h"
#include "execution/device/compressed/codecs.h"

namespace halfpipe::device {
namespace {

using bptc::BitReader;

/// Who shares a bit that is appended to each channel.
enum class LowBit : uint8_t { None, Endpoint, Subset };

/// All but `subsets` and `low_bit` are the widths of fields.
struct Mode {
   uint8_t subsets;
   uint8_t partition;
   uint8_t rotation;
   uint8_t index_selection;
   uint8_t color;
   uint8_t alpha;
   LowBit low_bit;
   uint8_t index;
   uint8_t second_index;
};

constexpr Mode modes[] = {
   {3, 4, 0, 0, 4, 0, LowBit::Endpoint, 3, 0}, {2, 6, 0, 0, 6, 0, LowBit::Subset, 3, 0},
   {3, 6, 0, 0, 5, 0, LowBit::None, 2, 0},     {2, 6, 0, 0, 7, 0, LowBit::Endpoint, 2, 0},
   {1, 0, 2, 1, 5, 6, LowBit::None, 2, 3},     {1, 0, 2, 0, 7, 8, LowBit::None, 2, 2},
   {1, 0, 0, 0, 7, 7, LowBit::Endpoint, 4, 0}, {2, 6, 0, 0, 5, 5, LowBit::Endpoint, 2, 0},
};

/// Two for each subset, with 8 bits a channel.
using Endpoints = std::array<std::array<int, 4>, 6>;

Endpoints take_endpoints(BitReader& in, const Mode& mode)
{
   const auto bits_of = [&](unsigned channel) { return channel == 3 ? mode.alpha : mode.color; };
   const unsigned count = 2 * mode.subsets;
   Endpoints ends{};
   for (unsigned c = 0; c < 4; ++c) {
      for (unsigned e = 0; e < count; ++e)
         ends[e][c] = in.take(bits_of(c));
   }
   const unsigned appended = mode.low_bit != LowBit::None;
   unsigned low = 0;
   for (unsigned e = 0; e < count; ++e) {
      if (mode.low_bit == LowBit::Endpoint || e % 2 == 0)
         low = in.take(appended);
      for (unsigned c = 0; c < 4; ++c)
         ends[e][c] =
            bits_of(c) ? replicated(ends[e][c] << appended | low, bits_of(c) + appended) : 255;
   }
   return ends;
}

} // namespace

void decode_bc7(const FormatInfo&, Memory block, std::span<Color> texels)
{
   const unsigned number = std::countr_zero(block.bytes[0]);
   if (number >= std::size(modes)) {
      std::ranges::fill(texels, Color{});
      return;
   }
   const Mode& mode = modes[number];
   BitReader in(block);
   in.take(number + 1);
   const bptc::Partition partition = {mode.subsets, in.take(mode.partition)};
   const unsigned rotation = in.take(mode.rotation);
   const bool swaps_indices = in.take(mode.index_selection);
   const Endpoints ends = take_endpoints(in, mode);

   bptc::Weights color = take_weights(in, partition, mode.index);
   bptc::Weights alpha = mode.second_index ? take_weights(in, partition, mode.second_index) : color;
   if (swaps_indices)
      std::swap(color, alpha);
   for (unsigned n = 0; n < texels.size(); ++n) {
      const unsigned e = 2 * partition.subset_of(n);
      for (unsigned c = 0; c < 4; ++c)
         texels[n][c] =
            bptc::interpolate(ends[e][c], ends[e + 1][c], (c == 3 ? alpha : color)[n]) / 255.0f;
      if (rotation)
         std::swap(texels[n][rotation - 1], texels[n][3]);
   }
}

} // namespace halfpipe::device
