// Where values are alive. Both analyses cost the sum of the live ranges, not blocks times values.

#pragma once

#include "adreno/compiler/mir.h"
#include "util/buckets.h"

namespace halfpipe::adreno {

/// The values that cross each block's boundaries. A phi's source is live out of its predecessor,
/// and neither it nor the phi is live into the phi's block.
class Liveness {
public:
   using Values = SmallVector<Value, 14>;

   explicit Liveness(const Function& function);

   const Values& live_in(BlockId block) const { return in_[block]; }
   const Values& live_out(BlockId block) const { return out_[block]; }

private:
   IdVector<BlockId, Values> in_;
   IdVector<BlockId, Values> out_;
};

/// The gaps from `begin` up to `end`. Gap `n` follows instruction `n`, counting through the whole
/// function, and each block has one more before its first instruction.
struct Segment {
   uint32_t begin = 0;
   uint32_t end = 0;
};

/// The gaps in which each value holds its register, for the present order of the instructions.
class LiveRanges {
public:
   LiveRanges(const Function& function, const Liveness& liveness);

   uint32_t gaps() const { return gaps_; }
   /// The gap before the first instruction.
   uint32_t start(BlockId block) const { return starts_[block]; }
   /// In rising order. Empty for a value that nothing defines.
   std::span<const Segment> operator[](Value value) const { return segments_[value.index]; }

private:
   uint32_t gaps_ = 0;
   IdVector<BlockId, uint32_t> starts_;
   Buckets<Segment> segments_;
};

} // namespace halfpipe::adreno
