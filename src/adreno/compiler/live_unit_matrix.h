// Which register units are occupied at each program point: a bit matrix with a row for each point.
//
// It is stored as one column for each word of a RegisterSet. A column is allocated on first use,
// since most shaders stay within the first. Rows are summarised in chunks, so that a long live
// range costs one step for each chunk instead of one for each point.

#pragma once

#include "adreno/compiler/assign.h"

namespace halfpipe::adreno {

class LiveUnitMatrix {
public:
   explicit LiveUnitMatrix(uint32_t points) : num_points_(points) {}

   /// The units of one word that are occupied anywhere in the segment.
   uint64_t occupied(unsigned word, Segment segment) const
   {
      const Column& column = columns_[word];
      if (column.points.empty() || segment.begin >= segment.end)
         return 0;
      uint64_t result = column.chunks[segment.begin / chunk_size].throughout |
                        column.chunks[(segment.end - 1) / chunk_size].throughout;
      split(
         segment, [&](uint32_t point) { result |= column.points[point]; },
         [&](uint32_t chunk) { result |= column.chunks[chunk].anywhere; });
      return result;
   }

   void occupy(unsigned word, uint64_t units, Segment segment)
   {
      Column& column = columns_[word];
      if (segment.begin >= segment.end)
         return;
      if (column.points.empty()) {
         column.points.resize(num_points_);
         column.chunks.resize(num_points_ / chunk_size + 1);
      }
      column.chunks[segment.begin / chunk_size].anywhere |= units;
      column.chunks[(segment.end - 1) / chunk_size].anywhere |= units;
      split(
         segment, [&](uint32_t point) { column.points[point] |= units; },
         [&](uint32_t chunk) {
            column.chunks[chunk].anywhere |= units;
            column.chunks[chunk].throughout |= units;
         });
   }

private:
   static constexpr uint32_t chunk_size = 16;

   struct Chunk {
      uint64_t anywhere = 0;   ///< Units that are occupied at some point of the chunk.
      uint64_t throughout = 0; ///< Units that one segment occupies at all of them. Not in `points`.
   };

   struct Column {
      std::vector<uint64_t> points;
      std::vector<Chunk> chunks;
   };

   /// Visits the chunks that lie wholly in the segment, and the points left over at either end.
   template <typename OnPoint, typename OnChunk>
   static void split(Segment segment, OnPoint on_point, OnChunk on_chunk)
   {
      const uint32_t first = (segment.begin + chunk_size - 1) / chunk_size;
      const uint32_t end = segment.end / chunk_size;
      if (first < end) {
         for (uint32_t chunk = first; chunk < end; ++chunk)
            on_chunk(chunk);
         for (uint32_t point = end * chunk_size; point < segment.end; ++point)
            on_point(point);
         segment.end = first * chunk_size;
      }
      for (uint32_t point = segment.begin; point < segment.end; ++point)
         on_point(point);
   }

   uint32_t num_points_;
   std::array<Column, RegisterSet::words> columns_;
};

} // namespace halfpipe::adreno
