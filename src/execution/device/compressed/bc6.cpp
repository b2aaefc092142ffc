// BC6H, whose endpoints are interpolated as integers and then read as the bits of halves.

#include "execution/device/compressed/bptc.h"
#include "execution/device/compressed/codecs.h"
#include "util/half.h"

namespace halfpipe::device {
namespace {

using bptc::BitReader;
using Endpoints = std::array<std::array<int, 3>, 4>;

struct Mode {
   uint8_t number;
   uint8_t subsets;
   uint8_t bits; ///< Of an endpoint's channel.
   /// Of the later endpoints. Where these are fewer, they are differences from the first.
   std::array<uint8_t, 3> later_bits;
   /// The fields in the order of the block. "g2:03" is bits 0 to 3 of the green of endpoint 2.
   /// Bits are hexadecimal digits, and may run downwards.
   std::string_view layout;
};

constexpr Mode modes[] = {
   {0,
    2,
    10,
    {5, 5, 5},
    "g2:44 b2:44 b3:44 r0:09 g0:09 b0:09 r1:04 g3:44 g2:03 g1:04 b3:00 g3:03 b1:04 b3:11 b2:03 "
    "r2:04 b3:22 r3:04 b3:33"},
   {1,
    2,
    7,
    {6, 6, 6},
    "g2:55 g3:45 r0:06 b3:01 b2:44 g0:06 b2:55 b3:22 g2:44 b0:06 b3:33 b3:54 r1:05 g2:03 g1:05 "
    "g3:03 b1:05 b2:03 r2:05 r3:05"},
   {2,
    2,
    11,
    {5, 4, 4},
    "r0:09 g0:09 b0:09 r1:04 r0:aa g2:03 g1:03 g0:aa b3:00 g3:03 b1:03 b0:aa b3:11 b2:03 r2:04 "
    "b3:22 r3:04 b3:33"},
   {6,
    2,
    11,
    {4, 5, 4},
    "r0:09 g0:09 b0:09 r1:03 r0:aa g3:44 g2:03 g1:04 g0:aa g3:03 b1:03 b0:aa b3:11 b2:03 r2:03 "
    "b3:00 b3:22 r3:03 g2:44 b3:33"},
   {10,
    2,
    11,
    {4, 4, 5},
    "r0:09 g0:09 b0:09 r1:03 r0:aa b2:44 g2:03 g1:03 g0:aa b3:00 g3:03 b1:04 b0:aa b2:03 r2:03 "
    "b3:12 r3:03 b3:43"},
   {14,
    2,
    9,
    {5, 5, 5},
    "r0:08 b2:44 g0:08 g2:44 b0:08 b3:44 r1:04 g3:44 g2:03 g1:04 b3:00 g3:03 b1:04 b3:11 b2:03 "
    "r2:04 b3:22 r3:04 b3:33"},
   {18,
    2,
    8,
    {6, 5, 5},
    "r0:07 g3:44 b2:44 g0:07 b3:22 g2:44 b0:07 b3:34 r1:05 g2:03 g1:04 b3:00 g3:03 b1:04 b3:11 "
    "b2:03 r2:05 r3:05"},
   {22,
    2,
    8,
    {5, 6, 5},
    "r0:07 b3:00 b2:44 g0:07 g2:54 b0:07 g3:55 b3:44 r1:04 g3:44 g2:03 g1:05 g3:03 b1:04 b3:11 "
    "b2:03 r2:04 b3:22 r3:04 b3:33"},
   {26,
    2,
    8,
    {5, 5, 6},
    "r0:07 b3:11 b2:44 g0:07 b2:55 g2:44 b0:07 b3:54 r1:04 g3:44 g2:03 g1:04 b3:00 g3:03 b1:05 "
    "b2:03 r2:04 b3:22 r3:04 b3:33"},
   {30,
    2,
    6,
    {6, 6, 6},
    "r0:05 g3:44 b3:01 b2:44 g0:05 g2:55 b2:55 b3:22 g2:44 b0:05 g3:55 b3:33 b3:54 r1:05 g2:03 "
    "g1:05 g3:03 b1:05 b2:03 r2:05 r3:05"},
   {3, 1, 10, {10, 10, 10}, "r0:09 g0:09 b0:09 r1:09 g1:09 b1:09"},
   {7, 1, 11, {9, 9, 9}, "r0:09 g0:09 b0:09 r1:08 r0:aa g1:08 g0:aa b1:08 b0:aa"},
   {11, 1, 12, {8, 8, 8}, "r0:09 g0:09 b0:09 r1:07 r0:ba g1:07 g0:ba b1:07 b0:ba"},
   {15, 1, 16, {4, 4, 4}, "r0:09 g0:09 b0:09 r1:03 r0:fa g1:03 g0:fa b1:03 b0:fa"},
};

/// Null for a reserved one.
const Mode* take_mode(BitReader& in)
{
   unsigned number = in.take(2);
   if (number >= 2)
      number |= in.take(3) << 2;
   const Mode* mode = std::ranges::find(modes, number, &Mode::number);
   return mode == std::end(modes) ? nullptr : mode;
}

Endpoints take_fields(BitReader& in, std::string_view layout)
{
   const auto digit = [](char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; };
   Endpoints ends{};
   for (size_t at = 0; at < layout.size(); at += std::size("r0:09")) {
      int& value = ends[digit(layout[at + 1])][std::string_view("rgb").find(layout[at])];
      const int first = digit(layout[at + 3]), last = digit(layout[at + 4]);
      const int step = first <= last ? 1 : -1;
      for (int bit = first; bit != last + step; bit += step)
         value |= in.take(1) << bit;
   }
   return ends;
}

/// Scales a magnitude of `bits` bits to `wide` bits, keeping the two extremes.
int unquantized(int value, unsigned bits, unsigned wide)
{
   if (bits >= wide || value == 0)
      return value;
   if (value >= static_cast<int>(bit_mask(bits)))
      return bit_mask(wide);
   return ((value << wide) + (1 << (wide - 1))) >> bits;
}

int widened(int field, unsigned bits, bool is_signed)
{
   if (!is_signed)
      return unquantized(field & bit_mask(bits), bits, 16);
   const int value = sign_extend(field, bits);
   const int magnitude = unquantized(std::abs(value), bits - 1, 15);
   return value < 0 ? -magnitude : magnitude;
}

Endpoints take_endpoints(BitReader& in, const Mode& mode, bool is_signed)
{
   const Endpoints fields = take_fields(in, mode.layout);
   Endpoints ends{};
   for (unsigned e = 0; e < 2u * mode.subsets; ++e) {
      for (unsigned c = 0; c < 3; ++c) {
         int field = fields[e][c];
         if (e > 0 && mode.later_bits[c] < mode.bits)
            field = fields[0][c] + sign_extend(field, mode.later_bits[c]);
         ends[e][c] = widened(field, mode.bits, is_signed);
      }
   }
   return ends;
}

/// The factor of 31/32 maps the largest integer to the largest finite half.
float to_float(int value, bool is_signed)
{
   const float magnitude = half_to_float(std::abs(value) * 31 >> (is_signed ? 5 : 6));
   return value < 0 ? -magnitude : magnitude;
}

} // namespace

void decode_bc6(const FormatInfo& format, Memory block, std::span<Color> texels)
{
   BitReader in(block);
   const Mode* mode = take_mode(in);
   if (!mode)
      return; // The block is black.
   const bool is_signed = format.channels[0].encoding == Encoding::Sfloat;
   const Endpoints ends = take_endpoints(in, *mode, is_signed);
   const bool is_divided = mode->subsets == 2;
   const bptc::Partition partition = {mode->subsets, in.take(is_divided ? 5 : 0)};
   const bptc::Weights weights = take_weights(in, partition, is_divided ? 3 : 4);
   for (unsigned n = 0; n < texels.size(); ++n) {
      const unsigned e = 2 * partition.subset_of(n);
      for (unsigned c = 0; c < 3; ++c)
         texels[n][c] =
            to_float(bptc::interpolate(ends[e][c], ends[e + 1][c], weights[n]), is_signed);
   }
}

} // namespace halfpipe::device
