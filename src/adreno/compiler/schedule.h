// Orders the instructions of a whole function, to fill delay slots and to cover the waits for sync
// flags with other work:
//
//    x = mul a a                x = mul a a
//    (3 nops)                   y = mul b b
//    p = add x 1        ->      (2 nops)
//    y = mul b b                p = add x 1
//    (3 nops)                   q = add y 1
//    q = add y 1
//
// Each block goes through the list scheduler, and no instruction leaves its block. This class
// carries the delays of a block's last results into the blocks that follow. It also remembers each
// block's order, since the allocator asks for schedules under several limits on pressure.
//
// The timing only guides the order. hazards.cpp adds the real nops and flags, so a wrong estimate
// here can cost cycles but cannot make the code wrong.

#pragma once

#include "adreno/compiler/delays.h"
#include "adreno/compiler/list_scheduler.h"
#include "adreno/compiler/pressure.h"

namespace halfpipe::adreno {

struct Schedule {
   Order order;
   int cycles = 0;       ///< For one wave to run each block once, with its nops and stalls.
   bool limited = false; ///< Whether more registers would have changed a choice.
};

class Scheduler {
public:
   Scheduler(const Function& function, const DependenceGraph& graph, const Order& base_order,
             const Delays& delays);

   /// The order needs at most `limit` register units, except in a block whose base order needs
   /// more. A block keeps its order from the last call unless the new limit could change it.
   const Schedule& schedule(int limit);

private:
   /// The limit for which a block's present order was made, and what that order costs.
   struct BlockResult {
      int limit = -1;
      int lost_cycles = 0;
      bool limited = true;
   };

   NodeId partner_of(NodeId node) const;
   void compute_timings();
   void hasten_varying_fetches();
   void inherit_delays(BlockId block);
   void record_write_slots(BlockId block, std::span<const NodeId> order);
   BlockResult schedule_block(BlockId block, int limit);

   const Function& f_;
   const DependenceGraph& g_;
   Delays delays_;
   const Order& base_order_;
   std::vector<Timing> timings_;
   ListScheduler list_;
   PressureMeter meter_;
   IdVector<BlockId, BlockResult> block_results_;
   Schedule result_;
   std::vector<NodeId> trial_;

   // Times on a count of delay slots that continues from block to block.
   IdVector<BlockId, int> end_slots_;
   IdVector<Value, int> written_at_;
   std::vector<int> first_slots_;
   int start_slot_ = 0;
};

} // namespace halfpipe::adreno
