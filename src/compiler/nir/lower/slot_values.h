// The second half of SSA construction. It follows a walk of the blocks in program order, knows the
// value that each slot holds, and places phis where edges meet.
//
// A table of slots for each block would cost blocks times slots. So there is only one table, of the
// current values, and a *history* of the changes to it. Each block notes the length of the history
// when it ends. The invariant is that replaying the history up to that length gives the values on
// the block's outgoing edge.
//
//                           history          length at the block's end
//    0:  store x, 1
//        if (c) {
//    1:     store x, 3      x: 1 -> 3        1
//        } else {
//    2:  }                  x: 3 -> 1        2        (an else first undoes the other arm)
//    3:  load x
//
// The block after a construct replays that construct's part of the history. Block 3 finds x = 3 on
// one edge and x = 1 on the other, so it gets phi(3, 1). The construct's part then shrinks to its
// net effect, x: 1 -> phi, so that an enclosing construct need not replay the details.
//
// A loop's back edge has not been seen when its header is reached. So each live slot that the loop
// stores gets a phi at once, and the end of the loop fills in its second source.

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
   struct OpenConstruct {
      uint32_t history_begin = 0;
      uint32_t loop_phis_begin = 0;
      uint32_t outermost_exit =
         UINT32_MAX; ///< The least depth of a construct that its breaks leave.
   };

   Value or_initial(uint32_t slot, Value value) { return value ? value : initial(slot); }
   Value initial(uint32_t slot);
   Value add_slot_phi(BlockId block, uint32_t slot);
   void collect_changed(uint32_t history_begin);
   void begin_loop(ConstructId loop);
   void merge_edges(BlockId block);
   void find_edge_values(BlockId block, uint32_t history_begin);
   Value merge(BlockId block, uint32_t slot, std::span<Value> sources);

   Shader& shader_;
   const Nesting& nesting_;
   const VariableSlots& slots_;
   uint32_t position_ = 0;
   std::vector<Value> current_; ///< None while a slot holds its initial value.
   std::vector<Change> history_;
   std::vector<uint32_t> history_at_exit_; ///< For each block position, the length of the history.
   std::vector<OpenConstruct> open_;
   std::vector<Change> loop_phis_; ///< The phis of the open loops. Each is in `after`.

   // Scratch.
   std::vector<Change> changed_; ///< Each slot once.
   std::vector<uint32_t>
      index_of_; ///< A slot's index in changed_. Stale unless that names the slot.
   std::vector<Value>
      edge_values_; ///< A row for each live slot of changed_, a column for each edge.
};

} // namespace halfpipe::nir
