// Where each value is live, that is, where it has been defined and may still be used. The
// coalescer and the allocator let two values share a register only if they are never live together.
//
// A *program point* is a position between two instructions, or at either end of a block. Points are
// numbered through the whole function. A value's *live range* is the set of points at which it
// needs its register, stored as half-open segments:
//
//                      point   live
//                        0
//    a = mov 1           1     a                 a: [1, 3)
//    b = mov 2           2     a b               b: [2, 3)
//    c = add a b         3     c                 c: [3, 4)
//
// A range ends before the point that follows the last use, so c may take the register of a or b. An
// unused result is still written, so it is live at one point.
//
// Both analyses take time in proportion to the sum of the live ranges, not to blocks times values.

#pragma once

#include "adreno/compiler/mir.h"
#include "util/buckets.h"

namespace halfpipe::adreno {

/// The values that cross each block's boundaries. A phi's use of a source counts as a use at the
/// end of the predecessor. The phi is defined at the start of its own block, so it is not live-in.
/// Each list is sorted.
class Liveness {
public:
   using Values = SmallVector<Value, 28>;

   explicit Liveness(const Function& function);

   const Values& live_in(BlockId block) const { return in_[block]; }
   const Values& live_out(BlockId block) const { return out_[block]; }

private:
   IdVector<BlockId, Values> in_;
   IdVector<BlockId, Values> out_;
};

/// The program points from `begin` up to, but not including, `end`.
struct Segment {
   uint32_t begin = 0;
   uint32_t end = 0;
};

/// The live range of each value. It holds only for the present order of the instructions.
class LiveRanges {
public:
   LiveRanges(const Function& function, const Liveness& liveness);

   uint32_t num_points() const { return points_; }
   /// The point before the block's first instruction.
   uint32_t start(BlockId block) const { return starts_[block]; }
   /// In rising order. Empty for a value that nothing defines.
   std::span<const Segment> operator[](Value value) const
   {
      if (const uint32_t index = split_index_[value]; index != whole)
         return split_[index];
      return {&last_[value], last_[value].end != 0};
   }

private:
   static constexpr uint32_t whole = UINT32_MAX;

   uint32_t points_ = 0;
   IdVector<BlockId, uint32_t> starts_;
   IdVector<Value, Segment> last_;         ///< For most values the only segment.
   IdVector<Value, uint32_t> split_index_; ///< For the others, their key in `split_`.
   Buckets<Segment> split_;
};

} // namespace halfpipe::adreno
