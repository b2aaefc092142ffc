// The first half of SSA construction: which scalars can be promoted to values, and where each is
// live.
//
// Each scalar of a Function or Private variable is a *slot*. A slot is *pinned* if it must stay in
// memory. A dynamic index pins the array that it is applied to. A pointer that *escapes*, by any
// use other than a load, a store or a copy, pins its whole variable. All other slots are promoted.
//
// A slot needs a phi only where it is live. Exact liveness would cost blocks times slots, so each
// slot has one interval of block positions instead, which may be too large but never too small. A
// load extends the interval back to a store that dominates it, or else to the start. If it is
// inside a loop that does not contain that store, it also extends the interval to the end of the
// loop.
//
//    0:  store x;  store t
//        if (c) {
//    1:     store t;  load t;  store x
//        } else {
//    2:  }
//    3:  load x
//
// Here x is live in (0, 3], and gets a phi in block 3. t is not live at the top of any block, so it
// gets none.

#pragma once

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/place.h"

namespace halfpipe::nir {

class VariableSlots {
public:
   /// The slot may be live at the top of the blocks whose positions are in (begin, end].
   struct LiveRange {
      uint32_t begin = UINT32_MAX;
      uint32_t end = 0;

      bool covers(uint32_t position) const { return position > begin && position <= end; }
   };

   VariableSlots(Shader& shader, const Nesting& nesting);

   /// Whether any load, store or variable can be removed.
   bool has_work() const { return has_work_; }
   uint32_t size() const { return slots_.size(); }

   Place place(Value deref) const { return places_[deref]; }
   uint32_t slot(Place place) const { return variables_[place.variable].first_slot + place.scalar; }
   /// The variable and the scalar that a slot stands for.
   Place place_of_slot(uint32_t slot) const;

   /// How many of the `count` scalars from `place` become values.
   uint32_t count_promoted(Place place, uint32_t count) const;
   bool is_wholly_promoted(VariableId variable) const;
   bool is_promoted(uint32_t slot) const
   {
      return promoted_before_[slot + 1] > promoted_before_[slot];
   }
   LiveRange live_range(uint32_t slot) const { return slots_[slot].live; }

   /// The slots stored to inside a loop, perhaps more than once each.
   std::span<const uint32_t> stored_in(ConstructId loop) const;

private:
   struct Slot {
      VariableId variable;
      LiveRange live;
      int32_t pins = 0; ///< Pinned ranges that begin here, less those that end here.
      uint32_t last_store = UINT32_MAX; ///< The position of the latest block that stored it.
      /// The position of a block that stored it. That block dominates the rest of its arm or loop
      /// body, which ends before `dominated_end`.
      uint32_t dominating_store = 0;
      uint32_t dominated_end = 0;
   };
   struct SlotRange {
      uint32_t first_slot = 0;
      uint32_t num_slots = 0;
   };

   void assign_slots();
   void scan_block(BlockId block);
   void scan(Value value, const Instr& instr);
   void note_child(Value value, const Instr& deref);
   void pin(Place place, uint32_t count);
   void escape(Value pointer);
   std::pair<uint32_t, uint32_t> accessed_slots(Value deref);
   void note_load(Value deref);
   void note_store(Value deref);
   void count_promoted_slots();

   Shader& shader_;
   const Nesting& nesting_;
   IdVector<VariableId, SlotRange> variables_;
   IdVector<Value, Place> places_;
   std::vector<Slot> slots_;
   std::vector<uint32_t> promoted_before_; ///< For each slot, how many lower ones are promoted.
   std::vector<uint32_t> stores_;        ///< The slots that are stored in loops, in program order.
   std::vector<uint32_t> stores_before_; ///< For each block position, an index into `stores_`.
   bool has_work_ = false;

   // Of the block being scanned.
   uint32_t position_ = 0;
   uint32_t list_end_ = 0;        ///< The position after its arm or loop body.
   std::vector<LiveRange> loops_; ///< The first and last positions of the loops around it.
};

} // namespace halfpipe::nir
