// Which halves of the register file are taken in each gap between instructions. The halves come in
// words of 64, and most shaders stay within the first.

#pragma once

#include "adreno/compiler/assign.h"

namespace halfpipe::adreno {

class GapTable {
public:
   explicit GapTable(uint32_t gaps) : gaps_(gaps) {}

   /// The halves of one word that are taken anywhere in the segment.
   uint64_t taken(unsigned word, Segment segment) const
   {
      const Column& column = columns_[word];
      if (column.gaps.empty() || segment.begin >= segment.end)
         return 0;
      uint64_t result = column.stretches[segment.begin / stretch].throughout |
                        column.stretches[(segment.end - 1) / stretch].throughout;
      split(
         segment, [&](uint32_t gap) { result |= column.gaps[gap]; },
         [&](uint32_t whole) { result |= column.stretches[whole].anywhere; });
      return result;
   }

   void take(unsigned word, uint64_t halves, Segment segment)
   {
      Column& column = columns_[word];
      if (segment.begin >= segment.end)
         return;
      if (column.gaps.empty()) {
         column.gaps.resize(gaps_);
         column.stretches.resize(gaps_ / stretch + 1);
      }
      column.stretches[segment.begin / stretch].anywhere |= halves;
      column.stretches[(segment.end - 1) / stretch].anywhere |= halves;
      split(
         segment, [&](uint32_t gap) { column.gaps[gap] |= halves; },
         [&](uint32_t whole) {
            column.stretches[whole].anywhere |= halves;
            column.stretches[whole].throughout |= halves;
         });
   }

private:
   /// A long segment is walked this many gaps at a time.
   static constexpr uint32_t stretch = 16;

   struct Stretch {
      uint64_t anywhere = 0;
      uint64_t throughout = 0; ///< These are not noted in its gaps.
   };

   struct Column {
      std::vector<uint64_t> gaps;
      std::vector<Stretch> stretches;
   };

   /// Visits the stretches that lie wholly in the segment, and the gaps at either end of those.
   template <typename OnGap, typename OnStretch>
   static void split(Segment segment, OnGap on_gap, OnStretch on_stretch)
   {
      const uint32_t first = (segment.begin + stretch - 1) / stretch;
      const uint32_t end = segment.end / stretch;
      if (first < end) {
         for (uint32_t whole = first; whole < end; ++whole)
            on_stretch(whole);
         for (uint32_t gap = end * stretch; gap < segment.end; ++gap)
            on_gap(gap);
         segment.end = first * stretch;
      }
      for (uint32_t gap = segment.begin; gap < segment.end; ++gap)
         on_gap(gap);
   }

   uint32_t gaps_;
   std::array<Column, RegisterSet::words> columns_;
};

} // namespace halfpipe::adreno
