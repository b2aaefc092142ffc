#pragma once

#include "adreno/compiler/list_scheduler.h"
#include "adreno/compiler/pressure.h"

namespace halfpipe::adreno {

struct Schedule {
   Order order;
   int cycles = 0;       ///< For one wave to run each block once, with its nops and stalls.
   bool limited = false; ///< Whether more registers would have changed a choice.
};

/// Finds orders that hide delays and the waits for sync flags.
class Scheduler {
public:
   Scheduler(const Function& function, const Dependences& graph, const Order& lean, Stage stage);

   /// The order needs no more than `limit` halves, except in a block where the lean order does.
   /// Only the blocks that this limit bears on are scheduled again.
   const Schedule& schedule(int limit);

private:
   /// What a block's present order was made for.
   struct Outcome {
      int limit = -1;
      int lost_cycles = 0;
      bool limited = true;
   };

   void time_nodes(Stage stage);
   void inherit_delays(BlockId block);
   void bequeath_delays(BlockId block, std::span<const NodeId> order);
   Outcome schedule_block(BlockId block, int limit);

   const Function& f_;
   const Dependences& g_;
   const Order& lean_;
   std::vector<Timing> timings_;
   ListScheduler list_;
   PressureMeter meter_;
   IdVector<BlockId, Outcome> outcomes_;
   Schedule result_;
   std::vector<NodeId> trial_;

   /// A clock of slots that runs on from block to block, and when each result was written on it.
   IdVector<BlockId, int> end_slots_;
   IdVector<Value, int> written_at_;
   std::vector<int> first_slots_;
   int start_slot_ = 0;
};

} // namespace halfpipe::adreno
