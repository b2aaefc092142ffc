#include "execution/device/tests/test_image.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace halfpipe::device {
namespace {

using Color = std::array<float, 4>;

Color texel_of(Format format, std::vector<uint8_t> block, int32_t x, int32_t y = 0)
{
   const ImageView view =
      ImageView::of({.format = format, .extent = {4, 4}, .memory = {block.data(), block.size()}});
   return std::bit_cast<Color>(load_texel(view, {x, y}).bits);
}

TEST(Compressed, TheOrderOfBc1EndpointsChoosesThePalette)
{
   constexpr uint8_t each_index = 0b11'10'01'00;
   const std::vector<uint8_t> red_first = {0x00, 0xf8, 0x1f, 0x00, each_index, 0, 0, 0};
   const std::vector<uint8_t> blue_first = {0x1f, 0x00, 0x00, 0xf8, each_index, 0, 0, 0};
   EXPECT_EQ(texel_of(Format::BC1_RGBA_UNORM_BLOCK, red_first, 1), (Color{0, 0, 1, 1}));
   EXPECT_EQ(texel_of(Format::BC1_RGBA_UNORM_BLOCK, red_first, 3), (Color{1 / 3.f, 0, 2 / 3.f, 1}));
   EXPECT_EQ(texel_of(Format::BC1_RGBA_UNORM_BLOCK, blue_first, 2), (Color{0.5, 0, 0.5, 1}));
   EXPECT_EQ(texel_of(Format::BC1_RGBA_UNORM_BLOCK, blue_first, 3), (Color{0, 0, 0, 0}));
   EXPECT_EQ(texel_of(Format::BC1_RGB_UNORM_BLOCK, blue_first, 3), (Color{0, 0, 0, 1}));
   EXPECT_NEAR(texel_of(Format::BC1_RGB_SRGB_BLOCK, blue_first, 2)[0], 0.21404, 1e-5);

   // With an alpha block before it, a colour block always has four colours.
   std::vector<uint8_t> with_alpha = {255, 0, 0, 0b010 << 1, 0, 0, 0, 0};
   with_alpha.insert(with_alpha.end(), blue_first.begin(), blue_first.end());
   EXPECT_EQ(texel_of(Format::BC3_UNORM_BLOCK, with_alpha, 3),
             (Color{2 / 3.f, 0, 1 / 3.f, 6 / 7.f}));
   EXPECT_EQ(texel_of(Format::BC2_UNORM_BLOCK, with_alpha, 1)[3], 1);
   EXPECT_EQ(texel_of(Format::BC2_UNORM_BLOCK, with_alpha, 2)[3], 0);
}

TEST(Compressed, SignedChannelsReachMinusOne)
{
   const std::vector<uint8_t> two = {0x80, 0x7f, 0b010'000, 0, 0, 0, 0, 0,
                                     0,    0,    0b110'111, 0, 0, 0, 0, 0};
   EXPECT_EQ(texel_of(Format::BC5_SNORM_BLOCK, two, 0), (Color{-1, 1, 0, 1}));
   EXPECT_EQ(texel_of(Format::BC5_SNORM_BLOCK, two, 1), (Color{-0.6f, -1, 0, 1}));

   // Multiplier 0 takes the table's -3 and +14 as they are.
   const std::vector<uint8_t> eac = {0x80, 0x00, 0b000'111'00, 0, 0, 0, 0, 0};
   EXPECT_EQ(texel_of(Format::EAC_R11_SNORM_BLOCK, eac, 0, 0)[0], (-1016 - 3) / 1023.f);
   EXPECT_EQ(texel_of(Format::EAC_R11_UNORM_BLOCK, eac, 0, 1)[0], (1028 + 14) / 2047.f);
}

TEST(Compressed, AstcGivesAConstantBlockOrTheErrorColour)
{
   if (!format_numbered(static_cast<uint32_t>(Format::ASTC_4x4_UNORM_BLOCK)))
      GTEST_SKIP() << "the build has no astcenc";
   std::vector<uint8_t> green = {0xfc, 0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
                                 0,    0,    0xff, 0xff, 0,    0,    0xff, 0xff};
   EXPECT_EQ(texel_of(Format::ASTC_6x5_UNORM_BLOCK, green, 3, 3), (Color{0, 1, 0, 1}));
   EXPECT_EQ(texel_of(Format::ASTC_4x4_UNORM_BLOCK, std::vector<uint8_t>(16), 0),
             (Color{1, 0, 1, 1}));
}

/// Of 4,096 random blocks, which between them have every mode. Channels are taken in 255ths.
uint32_t checksum(Format format)
{
   constexpr int32_t side = 256;
   const TestImage image({format, {side, side}});
   const Memory memory = image.view.image.memory;
   std::minstd_rand random; // NOLINT(bugprone-random-generator-seed)
   for (uint64_t at = 0; at < memory.size; ++at)
      memory.store(at, 1, random() >> 8);
   uint32_t sum = 0;
   for (int32_t n = 0; n < side * side; ++n) {
      for (unsigned c = 0; c < 4; ++c)
         sum = 31 * sum + std::lrint(255.0 * image.get({n % side, n / side}, c));
   }
   return sum;
}

// The sums are those of what Mesa 22.3 gives for the same blocks, through glGetTexImage.
TEST(Compressed, RandomBlocksDecodeAsInMesa)
{
   EXPECT_EQ(checksum(Format::BC6H_UFLOAT_BLOCK), 0xf811c399);
   EXPECT_EQ(checksum(Format::BC6H_SFLOAT_BLOCK), 0x23f39f31u);
   EXPECT_EQ(checksum(Format::BC7_UNORM_BLOCK), 0xda28f8f5);
   EXPECT_EQ(checksum(Format::ETC2_R8G8B8_UNORM_BLOCK), 0xe32ae6ef);
   EXPECT_EQ(checksum(Format::ETC2_R8G8B8A1_UNORM_BLOCK), 0x8391c4c2);
   EXPECT_EQ(checksum(Format::ETC2_R8G8B8A8_UNORM_BLOCK), 0xd8117b27);
}

} // namespace
} // namespace halfpipe::device
