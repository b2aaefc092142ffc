// The first half of SSA construction: which scalars of which variables can become values, and
// between which blocks each may hold something that is still to be read.

#pragma once

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/place.h"

namespace halfpipe::nir {

/// Numbers the scalars of Function and Private variables as slots. A dynamic index pins the array
/// that it is applied to in memory, and any use but a load, a store or a copy pins the variable.
class VariableSlots {
public:
   /// Positions of blocks. The slot is dead at the top of those outside (begin, end].
   struct LiveRange {
      uint32_t begin = UINT32_MAX;
      uint32_t end = 0;

      bool covers(uint32_t position) const { return position > begin && position <= end; }
   };

   VariableSlots(Shader& shader, const Nesting& nesting);

   /// Whether any load, store or variable can go.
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
      uint32_t last_store = UINT32_MAX;
      /// A store whose block dominates the rest of its list: the positions [kill_begin, kill_end).
      uint32_t kill_begin = 0;
      uint32_t kill_end = 0;
   };
   struct Tracked {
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
   IdVector<VariableId, Tracked> variables_;
   IdVector<Value, Place> places_;
   std::vector<Slot> slots_;
   std::vector<uint32_t> promoted_before_;
   std::vector<uint32_t> stores_;        ///< Slots, in program order.
   std::vector<uint32_t> stores_before_; ///< By position.
   bool has_work_ = false;

   // Of the block being scanned.
   uint32_t position_ = 0;
   uint32_t list_end_ = 0;
   std::vector<LiveRange> loops_; ///< The first and last positions of those around it.
};

} // namespace halfpipe::nir
