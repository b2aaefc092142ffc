// The chains of dependent instructions in one block. Passes that run before scheduling use them to
// guess where the schedule will have idle slots. Only dependences through values count, not those
// through memory.
//
// An instruction's *depth* is the first cycle in which it could issue. Its *height* is the number
// of cycles from there to the end of its longest chain. The *critical path* is the longest chain of
// all.

#pragma once

#include "adreno/compiler/delays.h"
#include "adreno/compiler/mir.h"

namespace halfpipe::adreno {

class CriticalPaths {
public:
   CriticalPaths(const Function& function, const Delays& delays) : f_(function), delays_(delays) {}

   void measure(BlockId block);

   /// The cycles of the critical path.
   int length() const { return length_; }
   /// The cycles that have nothing to issue, however the block is scheduled. May be negative.
   int idle() const { return length_ - static_cast<int>(height_.size()); }
   int height(size_t position) const { return height_[position]; }
   /// By how many cycles the instruction can be delayed without lengthening the critical path.
   int slack(size_t position) const { return length_ - depth_[position] - height_[position]; }
   /// The first cycle in which `instr` could issue, were it in this block.
   int earliest(const Instr& instr) const;
   /// The first cycle in which an ordinary ALU instruction could read the value.
   int arrival(Value value) const;
   /// Counts an instruction that has been added to the block in later calls of earliest().
   void add(InstrId instr);

private:
   static constexpr uint32_t elsewhere = UINT32_MAX;

   /// Between two positions of the block.
   struct Edge {
      uint32_t def;
      uint32_t user;
      int cycles;
   };

   /// Where in the block the value is defined.
   uint32_t position_of(Value value) const
   {
      const bool is_here = value && f_[value].block == block_ && f_[value].def;
      return is_here ? positions_[f_[value].def] : elsewhere;
   }
   int distance(size_t def_position, const Instr& user, unsigned use) const;
   template <typename Visit>
   void for_each_source(const Instr& instr, Visit visit) const;

   const Function& f_;
   Delays delays_;
   BlockId block_;
   IdVector<InstrId, uint32_t> positions_;
   std::vector<InstrId> instrs_;
   std::vector<Edge> edges_;
   std::vector<int> depth_;
   std::vector<int> height_;
   int length_ = 0;
};

} // namespace halfpipe::adreno
