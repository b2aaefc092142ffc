#include "adreno/compiler/parallel_copy.h"

#include <gtest/gtest.h>

#include <array>
#include <map>

namespace halfpipe::adreno {
namespace {

constexpr unsigned places = 5;
using Contents = std::array<uint64_t, places>;

/// What the places hold after the steps, if each began with its own number.
Contents after_moves(std::span<const ParallelCopy> copies)
{
   Contents contents = {0, 1, 2, 3, 4};
   std::map<uint32_t, uint64_t> temporaries;
   for (const CopyStep step : sequence_copies(copies)) {
      const auto [to, from] = copies[step.copy];
      if (step.to_temporary)
         temporaries[step.copy] = contents[from];
      else
         contents[to] = temporaries.contains(step.copy) ? temporaries[step.copy] : contents[from];
   }
   return contents;
}

TEST(ParallelCopy, EveryMappingOfFivePlaces)
{
   for (unsigned mapping = 0; mapping < 5 * 5 * 5 * 5 * 5; ++mapping) {
      Contents wanted;
      std::vector<ParallelCopy> copies;
      for (unsigned to = 0, digits = mapping; to < places; ++to, digits /= places) {
         wanted[to] = digits % places;
         if (wanted[to] != to)
            copies.push_back({to, wanted[to]});
      }
      ASSERT_EQ(after_moves(copies), wanted);
   }
}

TEST(ParallelCopy, ACycleTakesOneMoveMore)
{
   EXPECT_EQ(sequence_copies(std::array<ParallelCopy, 3>{{{0, 1}, {1, 2}, {2, 0}}}).size(), 4U);
   EXPECT_EQ(sequence_copies(std::array<ParallelCopy, 3>{{{1, 0}, {2, 1}, {3, 2}}}).size(), 3U);
}

} // namespace
} // namespace halfpipe::adreno
