// The chains of dependent instructions in one block, for the passes that run before scheduling and
// must guess where it will leave slots empty. Only values count here, not memory.

#pragma once

#include "adreno/compiler/mir.h"

namespace halfpipe::adreno {

class Paths {
public:
   Paths(const Function& function, Stage stage) : f_(function), stage_(stage) {}

   void measure(BlockId block);

   /// The cycles of the longest chain.
   int length() const { return length_; }
   /// The cycles that have nothing to issue, however the block is scheduled.
   int idle() const { return length_ - static_cast<int>(height_.size()); }
   /// The cycles from the issue of the instruction at `place` to the end of its longest chain.
   int height(size_t place) const { return height_[place]; }
   /// By how much that instruction can be put off without making the block longer.
   int slack(size_t place) const { return length_ - depth_[place] - height_[place]; }
   /// The first cycle in which `instr` could issue, were it in this block.
   int earliest(const Instr& instr) const;
   /// The first in which an ordinary ALU instruction could read the value.
   int arrival(Value value) const;
   /// Counts an instruction that has been added to the block in later calls of earliest().
   void add(InstrId instr);

private:
   static constexpr uint32_t elsewhere = UINT32_MAX;

   /// Where in the block the value is defined.
   uint32_t place_of(Value value) const
   {
      const bool is_here = value && f_[value].block == block_ && f_[value].def;
      return is_here ? places_[f_[value].def] : elsewhere;
   }
   int distance(size_t producer, const Instr& reader, unsigned use) const;

   const Function& f_;
   Stage stage_;
   BlockId block_;
   IdVector<InstrId, uint32_t> places_;
   std::vector<InstrId> instrs_;
   std::vector<int> depth_;
   std::vector<int> height_;
   int length_ = 0;
};

} // namespace halfpipe::adreno
