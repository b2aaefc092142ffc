// ETC2 and EAC. A block is one big-endian word, and lists its texels column by column.
//
// A colour block has one of five modes. The individual and the differential mode give each half of
// the block a colour. A difference that overflows in red, green or blue chooses the T, the H or the
// planar mode instead.

#include "execution/device/compressed/codecs.h"
#include "util/bits.h"

namespace halfpipe::device {
namespace {

using Rgb = std::array<int, 3>;

class Word {
public:
   explicit Word(Memory block) : bits_(__builtin_bswap64(block.load(0, 8))) {}

   /// Bits `high` down to `low`.
   int operator()(unsigned high, unsigned low) const
   {
      return bits_ >> low & bit_mask(high - low + 1);
   }
   int operator()(unsigned bit) const { return bits_ >> bit & 1; }

private:
   uint64_t bits_;
};

/// The number that the block gives to texel `n` of the rows.
unsigned transposed(unsigned n)
{
   return n % 4 * 4 + n / 4;
}

Color opaque(const Rgb& color, int modifier = 0)
{
   const auto channel = [&](unsigned c) {
      return std::clamp(color[c] + modifier, 0, 255) / 255.0f;
   };
   return {channel(0), channel(1), channel(2), 1};
}

Rgb from_444(int red, int green, int blue)
{
   return {replicated(red, 4), replicated(green, 4), replicated(blue, 4)};
}

class ColorBlock {
public:
   /// With punch-through alpha, the bit that would choose the individual mode says "not opaque".
   ColorBlock(Memory block, bool has_punch_through)
      : bits_(block), is_individual_(!has_punch_through && !bits_(33)),
        has_holes_(has_punch_through && !bits_(33))
   {
   }

   Color texel(unsigned n) const
   {
      const auto overflows = [&](unsigned c) { return !is_individual_ && (second(c) & ~31); };
      if (!overflows(0) && !overflows(1) && overflows(2))
         return planar(n % 4, n / 4);
      const unsigned index = bits_(16 + transposed(n)) << 1 | bits_(transposed(n));
      if (has_holes_ && index == 2)
         return {};
      if (overflows(0))
         return t_mode(index);
      if (overflows(1))
         return h_mode(index);
      return of_half((bits_(32) ? n / 4 : n % 4) / 2, index);
   }

private:
   static constexpr int distances[] = {3, 6, 11, 16, 23, 32, 41, 64};

   // The 5-bit channels of the differential mode.
   int first(unsigned c) const { return bits_(63 - 8 * c, 59 - 8 * c); }
   int second(unsigned c) const { return first(c) + sign_extend(bits_(58 - 8 * c, 56 - 8 * c), 3); }

   Color of_half(unsigned half, unsigned index) const
   {
      constexpr int modifiers[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                       {18, 60}, {24, 80}, {33, 106}, {47, 183}};
      Rgb base;
      for (unsigned c = 0; c < 3; ++c) {
         const unsigned low = 60 - 8 * c - 4 * half;
         base[c] = is_individual_ ? replicated(bits_(low + 3, low), 4)
                                  : replicated(half ? second(c) : first(c), 5);
      }
      const int table = half ? bits_(36, 34) : bits_(39, 37);
      const int size = has_holes_ && index == 0 ? 0 : modifiers[table][index & 1];
      return opaque(base, index & 2 ? -size : size);
   }

   Color t_mode(unsigned index) const
   {
      if (index == 0)
         return opaque(from_444(bits_(60, 59) << 2 | bits_(57, 56), bits_(55, 52), bits_(51, 48)));
      const int distance = distances[bits_(35, 34) << 1 | bits_(32)];
      return opaque(from_444(bits_(47, 44), bits_(43, 40), bits_(39, 36)),
                    (2 - static_cast<int>(index)) * distance);
   }

   Color h_mode(unsigned index) const
   {
      const Rgb a =
         from_444(bits_(62, 59), bits_(58, 56) << 1 | bits_(52), bits_(51) << 3 | bits_(49, 47));
      const Rgb b = from_444(bits_(46, 43), bits_(42, 39), bits_(38, 35));
      const int distance = distances[bits_(34) << 2 | bits_(32) << 1 | (a >= b)];
      return opaque(index & 2 ? b : a, index & 1 ? -distance : distance);
   }

   Color planar(int x, int y) const
   {
      const Rgb origin = {bits_(62, 57), bits_(56) << 6 | bits_(54, 49),
                          bits_(48) << 5 | bits_(44, 43) << 3 | bits_(41, 39)};
      const Rgb right = {bits_(38, 34) << 1 | bits_(32), bits_(31, 25), bits_(24, 19)};
      const Rgb below = {bits_(18, 13), bits_(12, 6), bits_(5, 0)};
      Rgb color;
      for (unsigned c = 0; c < 3; ++c) {
         const auto at = [c](const Rgb& corner) { return replicated(corner[c], c == 1 ? 7 : 6); };
         color[c] = (x * at(right) + y * at(below) + (4 - x - y) * at(origin) + 2) >> 2;
      }
      return opaque(color);
   }

   Word bits_;
   bool is_individual_;
   bool has_holes_;
};

int eac_modifier(const Word& bits, unsigned n)
{
   // The negative half of each row. The other half is its complement.
   constexpr int tables[16][4] = {
      {-3, -6, -9, -15}, {-3, -7, -10, -13}, {-2, -5, -8, -13}, {-2, -4, -6, -13},
      {-3, -6, -8, -12}, {-3, -7, -9, -11},  {-4, -7, -8, -11}, {-3, -5, -8, -11},
      {-2, -6, -8, -10}, {-2, -5, -8, -10},  {-2, -4, -8, -10}, {-2, -5, -7, -10},
      {-3, -4, -7, -10}, {-1, -2, -3, -10},  {-4, -6, -8, -9},  {-3, -5, -7, -9}};
   const unsigned low = 45 - 3 * transposed(n);
   const int modifier = tables[bits(51, 48)][bits(low + 1, low)];
   return bits(low + 2) ? ~modifier : modifier;
}

float eac_11_bits(const Word& bits, unsigned n, Encoding encoding)
{
   const int offset = eac_modifier(bits, n) * std::max(8 * bits(55, 52), 1);
   if (encoding == Encoding::Unorm)
      return std::clamp(8 * bits(63, 56) + 4 + offset, 0, 2047) / 2047.0f;
   const int base = std::max<int>(sign_extend(bits(63, 56), 8), -127);
   return std::clamp(8 * base + offset, -1023, 1023) / 1023.0f;
}

} // namespace

void decode_etc2(const FormatInfo& format, Memory block, std::span<Color> texels)
{
   const ColorBlock colors(block, format.channels[3].bits != 0);
   for (unsigned n = 0; n < texels.size(); ++n)
      texels[n] = colors.texel(n);
}

void decode_etc2_with_alpha(const FormatInfo&, Memory block, std::span<Color> texels)
{
   const Word alpha(block);
   const ColorBlock colors(block.slice(8), false);
   for (unsigned n = 0; n < texels.size(); ++n) {
      texels[n] = colors.texel(n);
      texels[n][3] =
         std::clamp(alpha(63, 56) + alpha(55, 52) * eac_modifier(alpha, n), 0, 255) / 255.0f;
   }
}

void decode_eac(const FormatInfo& format, Memory block, std::span<Color> texels)
{
   for (unsigned c = 0; format.channels[c].bits; ++c) {
      const Word bits(block.slice(8 * uint64_t{c}));
      for (unsigned n = 0; n < texels.size(); ++n)
         texels[n][c] = eac_11_bits(bits, n, format.channels[c].encoding);
   }
}

} // namespace halfpipe::device
