// List scheduling of one block, from the top, against the clock of delays.h.
//
// A greedy scheduler that only watches the present pressure starts more work than it has registers
// to finish. This one keeps the pressure that the rest of the block would have in the lean order,
// and takes an instruction early only if that whole profile stays within the limit. So it can spend
// every register of the budget, and never needs one more.

#pragma once

#include "adreno/compiler/dependences.h"

namespace halfpipe::adreno {

struct Timing {
   isa::Wait wait = isa::Wait::None;
   uint8_t slots = 0; ///< Delay slots that it fills.
   uint8_t length = 0;
   uint8_t latency = 0;
   int height = 0;     ///< Cycles from its issue to the end of the block, at the least.
   int first_slot = 0; ///< Set by results from earlier blocks.
};

class ListScheduler {
public:
   /// Which to take of the instructions that would stall least.
   enum class Priority : uint8_t {
      CriticalPath, ///< The longest chain of latencies first.
      LeanOrder,    ///< Spends registers only where a slot would otherwise be empty.
   };

   struct Problem {
      std::span<const NodeId> lean;
      std::span<const int> profile; ///< The pressure after each of those.
      int entry_pressure = 0;
      int limit = 0;
   };

   struct Solution {
      int lost_cycles = 0;
      bool limited = false;
   };

   ListScheduler(const Dependences& graph, const std::vector<Timing>& timings)
      : g_(graph), timings_(timings), states_(graph.size())
   {
   }

   Solution run(const Problem& problem, Priority priority, std::vector<NodeId>& order);

private:
   /// A flag waits for everything of its kind, so only the latest producer's time counts.
   struct Countdown {
      int left = 0;
      uint32_t epoch = 1; ///< Results of earlier epochs have arrived.

      void pass(int cycles) { left = left > cycles ? left - cycles : 0; }
      void settle() { left = 0, ++epoch; }
   };

   struct State {
      uint32_t waiting = 0;
      uint32_t place = 0; ///< In the lean order.
      int first_slot = 0;
      std::array<uint32_t, 2> needs{}; ///< The epochs of (ss) and (sy) that it awaits.
      bool done = false;
   };

   /// An instruction whose predecessors have all issued.
   struct Ready {
      int64_t rank = 0; ///< The lowest is the best.
      NodeId node = 0;
      uint32_t blocked_until = 0; ///< It does not fit before the lean order has passed this place.
      int first_slot = 0;
      std::array<uint32_t, 2> needs{};
   };

   void reset();
   void make_ready(NodeId node);
   int stall(const Ready& ready) const;
   size_t choose();
   /// How the profile changes if a node is taken now: by `growth` up to its own place, less the
   /// units of each source that then dies on the way there.
   struct Change {
      struct Death {
         uint32_t place;
         int units;
      };
      int growth = 0;
      SmallVector<Death, 12> deaths;
   };

   Change change_of(NodeId node) const;
   uint32_t last_overflow(const Change& change, uint32_t end) const;
   bool make_room(Ready& ready);
   void issue(const Ready& ready);

   const Dependences& g_;
   const std::vector<Timing>& timings_;
   std::vector<State> states_;

   Problem problem_;
   Priority priority_{};
   Solution solution_;
   std::vector<int16_t> profile_; ///< Narrow, so that the host adds to many at once.
   std::vector<Ready> ready_;     ///< The best last.
   uint32_t first_ = 0;           ///< The first place of the lean order that is not done.
   uint32_t admitted_ = 0;        ///< The end of the window.
   bool can_exceed_ = false;
   int pressure_ = 0;
   int slot_ = 0;
   std::array<Countdown, 2> flags_;
};

} // namespace halfpipe::adreno
