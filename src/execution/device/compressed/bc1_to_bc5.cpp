// S3TC and RGTC. A block has two endpoints, and each texel picks a point on the line between them.

#include "execution/device/compressed/codecs.h"
#include "util/bits.h"

namespace halfpipe::device {
namespace {

/// What the order of a colour block's endpoints may choose in place of its fourth colour.
enum class Black : uint8_t { Never, Opaque, Transparent };

float mix(double from, double to, unsigned step, unsigned steps)
{
   return (from * (steps - step) + to * step) / steps;
}

Color from_565(unsigned bits)
{
   return {(bits >> 11) / 31.0f, (bits >> 5 & 63) / 63.0f, (bits & 31) / 31.0f, 1};
}

void decode_colors(uint64_t bits, Black black, std::span<Color> texels)
{
   const uint16_t first = bits, second = bits >> 16;
   const bool has_black = black != Black::Never && first <= second;
   std::array<Color, 4> palette = {from_565(first), from_565(second)};
   for (unsigned c = 0; c < 4; ++c) {
      palette[2][c] = mix(palette[0][c], palette[1][c], 1, has_black ? 2 : 3);
      palette[3][c] = mix(palette[0][c], palette[1][c], 2, 3);
   }
   if (has_black)
      palette[3] = {0, 0, 0, black == Black::Opaque ? 1.0f : 0.0f};
   for (unsigned n = 0; n < texels.size(); ++n)
      texels[n] = palette[bits >> (32 + 2 * n) & 3];
}

void decode_channel(uint64_t bits, Encoding encoding, unsigned channel, std::span<Color> texels)
{
   const bool is_signed = encoding == Encoding::Snorm;
   const auto endpoint = [&](uint8_t byte) { return is_signed ? sign_extend(byte, 8) : byte; };
   const auto value = [&](int64_t end) {
      return is_signed ? std::max(end / 127.0, -1.0) : end / 255.0;
   };
   const int64_t first = endpoint(bits), second = endpoint(bits >> 8);

   std::array<float, 8> palette{};
   palette[0] = value(first);
   palette[1] = value(second);
   palette[6] = is_signed ? -1 : 0;
   palette[7] = 1;
   const unsigned steps = first > second ? 7 : 5;
   for (unsigned step = 1; step < steps; ++step)
      palette[1 + step] = mix(value(first), value(second), step, steps);
   for (unsigned n = 0; n < texels.size(); ++n)
      texels[n][channel] = palette[bits >> (16 + 3 * n) & 7];
}

} // namespace

void decode_bc1(const FormatInfo& format, Memory block, std::span<Color> texels)
{
   decode_colors(block.load(0, 8), format.channels[3].bits ? Black::Transparent : Black::Opaque,
                 texels);
}

void decode_bc2(const FormatInfo&, Memory block, std::span<Color> texels)
{
   decode_colors(block.load(8, 8), Black::Never, texels);
   for (unsigned n = 0; n < texels.size(); ++n)
      texels[n][3] = (block.load(0, 8) >> 4 * n & 15) / 15.0f;
}

void decode_bc3(const FormatInfo&, Memory block, std::span<Color> texels)
{
   decode_colors(block.load(8, 8), Black::Never, texels);
   decode_channel(block.load(0, 8), Encoding::Unorm, 3, texels);
}

void decode_bc4(const FormatInfo& format, Memory block, std::span<Color> texels)
{
   for (unsigned c = 0; format.channels[c].bits; ++c)
      decode_channel(block.load(8 * uint64_t{c}, 8), format.channels[c].encoding, c, texels);
}

} // namespace halfpipe::device
