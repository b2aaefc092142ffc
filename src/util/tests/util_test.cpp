#include "util/error.h"
#include "util/file.h"
#include "util/half.h"
#include "util/small_vector.h"

#include <gtest/gtest.h>

#include <vector>

namespace halfpipe {
namespace {

#ifndef NDEBUG
TEST(Assertions, GuardTheBoundsOfContainers)
{
   const SmallVector<int, 4> ours{1, 2};
   const std::vector<int> standard{1, 2};
   EXPECT_DEATH(static_cast<void>(ours[2]), "Assertion");
   EXPECT_DEATH(static_cast<void>(standard[2]), "Assertion");
}
#endif

TEST(Half, RoundsEveryGapInEveryMode)
{
   for (uint16_t below = 0; below < 0x7bff; ++below) {
      const uint16_t above = below + 1;
      const double tie = (double{half_to_float(below)} + half_to_float(above)) / 2;
      ASSERT_EQ(to_half(half_to_float(below), Rounding::Up), below);
      ASSERT_EQ(to_half(tie), below & 1 ? above : below);
      ASSERT_EQ(to_half(tie * (1 + 0x1p-40)), above);
      ASSERT_EQ(to_half(tie, Rounding::TowardZero), below);
      ASSERT_EQ(to_half(tie, Rounding::Up), above);
      ASSERT_EQ(to_half(-tie, Rounding::Up), 0x8000 | below);
      ASSERT_EQ(to_half(-tie, Rounding::Down), 0x8000 | above);
   }
}

TEST(Half, OverflowsByRoundingMode)
{
   EXPECT_EQ(to_half(65520), 0x7c00);
   EXPECT_EQ(to_half(1e9, Rounding::TowardZero), 0x7bff);
   EXPECT_EQ(to_half(-1e9, Rounding::Up), 0xfbff);
   EXPECT_EQ(to_half(1e-30, Rounding::Up), 1);
}

TEST(SmallVector, KeepsItsElementsAcrossGrowthAndMoves)
{
   SmallVector<int, 2> numbers{1, 2};
   SmallVector<int, 2> small = numbers;
   numbers.push_back(3);
   const SmallVector<int, 2> large = std::move(numbers);
   numbers = std::move(small);
   EXPECT_EQ(std::vector(large.begin(), large.end()), (std::vector{1, 2, 3}));
   EXPECT_EQ(std::vector(numbers.begin(), numbers.end()), (std::vector{1, 2}));
}

TEST(File, TextLosesItsByteOrderMarkAndCarriageReturns)
{
   const std::string path = testing::TempDir() + "halfpipe text é.txt";
   write_file(path, "\xef\xbb\xbfone\r\ntwo\rthree");
   EXPECT_EQ(read_text_file(path), "one\ntwo\nthree");
   std::remove(path.c_str());
}

TEST(File, FailuresNameTheCause)
{
   try {
      write_file("/dev/full", "text");
      FAIL();
   } catch (const Error& error) {
      EXPECT_STREQ(error.what(), "cannot write: No space left on device");
   }
}

} // namespace
} // namespace halfpipe
