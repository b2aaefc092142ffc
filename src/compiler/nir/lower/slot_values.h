// The second half of SSA construction: the value that each slot holds as a walk in program order
// goes by, with phis where edges meet.
//
// No block keeps a copy of the slots. Changes go into one history, each block notes how long that
// was when it ended, and the block after a construct replays the part that the construct wrote.

#pragma once

#include "compiler/nir/lower/variable_slots.h"

namespace halfpipe::nir {

class SlotValues {
public:
   SlotValues(Shader& shader, const Nesting& nesting, const VariableSlots& slots);

   void begin_block(BlockId block);
   void end_block(BlockId block);

   Value read(uint32_t slot) { return or_initial(slot, current_[slot]); }
   void write(uint32_t slot, Value value);

private:
   struct Change {
      uint32_t slot;
      Value before;
      Value after;
   };
   /// A construct around the current block.
   struct Open {
      uint32_t history_begin = 0;
      uint32_t loop_phis_begin = 0;
      uint32_t outermost_exit = UINT32_MAX; ///< The least depth that a break inside it leaves.
   };

   Value or_initial(uint32_t slot, Value value) { return value ? value : initial(slot); }
   Value initial(uint32_t slot);
   Value add_slot_phi(BlockId block, uint32_t slot);
   void collect_changed(uint32_t history_begin);
   void begin_loop(ConstructId loop);
   void join(BlockId block);
   void tabulate(BlockId block, uint32_t history_begin);
   Value merge(BlockId block, uint32_t slot, std::span<Value> sources);

   Shader& shader_;
   const Nesting& nesting_;
   const VariableSlots& slots_;
   uint32_t position_ = 0;
   std::vector<Value> current_; ///< None while a slot holds what it began with.
   std::vector<Change> history_;
   std::vector<uint32_t> history_at_exit_; ///< By position.
   std::vector<Open> open_;
   std::vector<Change> loop_phis_; ///< Of the open loops, each in `after`.

   // Scratch.
   std::vector<Change> changed_;    ///< Each slot once.
   std::vector<uint32_t> index_of_; ///< Of a slot in changed_, if that entry agrees.
   std::vector<Value> table_;       ///< A row for each live slot of changed_, a column an edge.
};

} // namespace halfpipe::nir
