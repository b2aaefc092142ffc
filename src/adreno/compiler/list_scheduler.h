// Top-down list scheduling of one block, within a limit on register pressure.
//
// An instruction is *ready* once all its predecessors in the dependence graph have been scheduled.
// At each step the scheduler takes the ready instruction that would stall least, by the timing
// model of delays.h. A priority breaks ties.
//
// A scheduler that watches only the present pressure starts more work than it has registers to
// finish. So this one looks ahead. It starts from a *base order* that fits the limit, the
// minimum-pressure order, and from that order's *profile*: the pressure after each instruction.
// The invariant is that the instructions scheduled so far, followed by all others in the base
// order, fit the limit. An instruction may move up only if the profile still fits afterwards.
//
// With room for two values, either load could fill the wait for a. Only b is allowed to:
//
//    base order            b moves up            c moves up
//    a = ldg       1       a = ldg       1       a = ldg       1
//    x = mul a a   1       b = ldg       2       c = ldg       2
//    b = ldg       2       x = mul a a   2       x = mul a a   2
//    y = add x b   1       y = add x b   1       b = ldg       3   too many
//    c = ldg       2       c = ldg       2       y = add x b   2
//    z = add y c   1       z = add y c   1       z = add y c   1
//
// By the invariant, the next instruction of the base order is always ready and always fits. So the
// scheduler can use every register of the limit, and never gets stuck.

#pragma once

#include "adreno/compiler/dependence_graph.h"

namespace halfpipe::adreno {

/// What the timing model says of one node.
struct Timing {
   isa::Wait wait = isa::Wait::None; ///< The sync flag that a use of its result needs.
   uint8_t slots = 0;                ///< Delay slots that it fills.
   uint8_t length = 0;               ///< Cycles that it takes to issue.
   uint8_t latency = 0;              ///< Cycles until `wait` no longer stalls.
   int height = 0;     ///< The least number of cycles from its issue to the end of the block.
   int first_slot = 0; ///< The earliest slot at which its sources from earlier blocks are ready.
   /// For a move, the last instruction but a move that its first user needs. Otherwise itself.
   NodeId partner = 0;
};

class ListScheduler {
public:
   /// Which to take of the instructions that would stall least.
   enum class Priority : uint8_t {
      CriticalPath, ///< The longest chain of latencies first.
      BaseOrder,    ///< Instructions with a sync flag first, then the base order, and no move
                    ///< before it is needed. Takes fewer registers.
   };

   struct Problem {
      std::span<const NodeId> base_order;
      std::span<const int> profile; ///< The pressure after each of those.
      int entry_pressure = 0;
      int limit = 0;
   };

   struct Solution {
      int lost_cycles = 0;  ///< In nops and stalls.
      bool limited = false; ///< Whether the limit ever held an instruction back.
   };

   ListScheduler(const DependenceGraph& graph, const std::vector<Timing>& timings)
      : g_(graph), timings_(timings), states_(graph.size())
   {
   }

   Solution run(const Problem& problem, Priority priority, std::vector<NodeId>& order);

private:
   /// The state of (ss) or (sy). A flag waits for all outstanding results of its kind, so only the
   /// latest one's time counts. An *epoch* ends whenever all of them are known to have arrived, so
   /// a use stalls only if its source was defined in the present epoch.
   struct SyncFlag {
      int cycles_left = 0;
      uint32_t epoch = 1;

      void elapse(int cycles) { cycles_left = cycles_left > cycles ? cycles_left - cycles : 0; }
      void complete() { cycles_left = 0, ++epoch; }
   };

   struct State {
      uint32_t waiting = 0;                    ///< Predecessors that have not been scheduled.
      uint32_t position = 0;                   ///< In the base order.
      int first_slot = 0;                      ///< The earliest slot at which it needs no nops.
      std::array<uint32_t, 2> awaited_epoch{}; ///< For (ss) and (sy); 0 if it needs no such flag.
      bool done = false;
   };

   /// A ready instruction, with a copy of what choose() reads from its State.
   struct Ready {
      int64_t rank = 0; ///< The lowest is the best.
      NodeId node = 0;
      uint32_t blocked_until = 0; ///< It does not fit until `first_unscheduled_` gets this far.
      int first_slot = 0;
      std::array<uint32_t, 2> awaited_epoch{};
   };

   /// How the profile changes if a node moves up to the present step. Every position that it passes
   /// rises by `growth`. If the node was the last use of a source, that source now dies at its last
   /// other use, and the positions from there on fall by its units.
   struct PressureChange {
      struct Death {
         uint32_t position;
         int units;
      };
      int growth = 0;
      SmallVector<Death, 12> deaths;

      int freed_at(uint32_t position) const;
   };

   void reset();
   void make_ready(NodeId node);
   int stall(const Ready& ready) const;
   bool is_premature(NodeId node) const;
   size_t choose();
   PressureChange pressure_change(NodeId node) const;
   uint32_t last_overflow(const PressureChange& change, uint32_t end) const;
   bool try_reserve(Ready& ready);
   void update_profile(const PressureChange& change, uint32_t position);
   void issue(const Ready& ready);

   const DependenceGraph& g_;
   const std::vector<Timing>& timings_;
   std::vector<State> states_;

   Problem problem_;
   Priority priority_{};
   Solution solution_;
   std::vector<int16_t> profile_; ///< 16 bits, so that the host's vector instructions update many.
   std::vector<Ready> ready_;     ///< The best last.
   uint32_t first_unscheduled_ = 0; ///< A position in the base order.
   uint32_t window_end_ = 0;        ///< Only nodes before this position enter `ready_`.
   bool can_exceed_ = false;        ///< False if the block fits the limit in any order.
   int pressure_ = 0;
   int slot_ = 0;
   std::array<SyncFlag, 2> flags_;
};

} // namespace halfpipe::adreno
