// List scheduling from the top of each block, against the clock of delays.h.
//
// A greedy scheduler that only watches the present pressure starts more work than it has registers
// to finish. This one keeps the pressure that the rest of the block would have in the lean order,
// and takes an instruction early only if that whole profile stays within the limit. So it can spend
// every register of the budget, and never needs one more.

#include "adreno/compiler/schedule.h"

#include "adreno/compiler/delays.h"
#include "adreno/compiler/pressure.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using isa::Wait;
using Edge = Dependences::Edge;
using Region = Dependences::Region;

/// How far down the lean order an instruction may be fetched from.
constexpr uint32_t window = 160;

enum class Priority : uint8_t {
   CriticalPath, ///< The longest chain of latencies first.
   LeanOrder,    ///< Spends registers only where a slot would otherwise be empty.
};

struct Timing {
   Wait wait = Wait::None;
   uint8_t slots = 0; ///< Delay slots that it fills.
   uint8_t length = 0;
   uint8_t latency = 0;
   int height = 0;     ///< Cycles from its issue to the end of the block, at the least.
   int first_slot = 0; ///< Set by results from earlier blocks.
};

/// A flag waits for everything of its kind, so only the latest producer's time counts.
struct Countdown {
   int left = 0;
   uint32_t epoch = 1; ///< Results of earlier epochs have arrived.

   int stall(uint32_t needed, int nops) const
   {
      return needed == epoch ? std::max(left - nops, 0) : 0;
   }
   void pass(int cycles) { left = std::max(left - cycles, 0); }
   void settle() { left = 0, ++epoch; }
};

class Scheduler {
public:
   Scheduler(const Function& function, const Dependences& graph, Stage stage);

   void schedule_block(BlockId block, std::span<const NodeId> lean, int limit,
                       std::span<NodeId> out);

private:
   struct State {
      uint32_t waiting = 0;
      uint32_t place = 0;         ///< In the lean order.
      uint32_t blocked_until = 0; ///< It does not fit before the lean order has passed this place.
      int first_slot = 0;
      std::array<uint32_t, 2> needs{}; ///< The epochs of (ss) and (sy) that it awaits.
      bool done = false;
   };

   void time_nodes(Stage stage);
   void begin_block(BlockId block);
   void end_block(BlockId block, std::span<const NodeId> order);
   int run(Priority priority, std::vector<NodeId>& order);
   void reset();
   int stall(NodeId node) const;
   size_t choose(Priority priority);
   bool make_room(NodeId node);
   void issue(NodeId node);

   const Function& f_;
   const Dependences& g_;
   PressureMeter meter_;
   std::vector<Timing> timings_;
   std::vector<State> states_;
   /// A clock of slots that runs on from block to block, and when each result was written on it.
   IdVector<BlockId, int> end_slots_;
   IdVector<Value, int> written_at_;
   int start_slot_ = 0;

   Region region_;
   std::span<const NodeId> lean_;
   int limit_ = 0;
   bool can_exceed_ = false;
   std::vector<int> profile_;
   std::vector<NodeId> ready_;
   std::vector<NodeId> trial_;
   uint32_t first_ = 0;    ///< The first place of the lean order that is not done.
   uint32_t admitted_ = 0; ///< The end of the window.
   int pressure_ = 0;
   int slot_ = 0;
   int cost_ = 0;
   std::array<Countdown, 2> flags_;
};

constexpr int long_ago = -1000;

unsigned flag_index(Wait wait)
{
   return wait == Wait::Sy;
}

Scheduler::Scheduler(const Function& function, const Dependences& graph, Stage stage)
   : f_(function), g_(graph), meter_(graph), timings_(graph.size()), states_(graph.size()),
     end_slots_(function.blocks.size()), written_at_(function.values.size(), long_ago)
{
   time_nodes(stage);
}

void Scheduler::time_nodes(Stage stage)
{
   for (NodeId node = g_.size(); node--;) {
      const Instr& instr = f_[g_.nodes[node].instr];
      Timing& timing = timings_[node];
      timing.wait = instr.info().wait;
      timing.length = instr.macro != Macro::ArrayBegin && instr.macro != Macro::ArrayEnd;
      timing.slots = is_alu(instr.info()) || instr.code.opcode == Opcode::kill;
      if (timing.wait != Wait::None) {
         int extent = instr.num_defs;
         while (extent > 1 && !f_.defs(instr)[extent - 1])
            --extent;
         timing.latency = flag_latency(instr.code.opcode, extent, stage);
      }
      timing.height = timing.latency / 2;
      for (const Edge& edge : g_.successors(node)) {
         const int wait = edge.awaited ? timing.latency : edge.delay;
         timing.height = std::max(timing.height, timing.length + wait + timings_[edge.node].height);
      }
   }
}

/// Carries over the delays of what the predecessors wrote last.
void Scheduler::begin_block(BlockId block)
{
   const Block& own = f_[block];
   start_slot_ = block == f_.first_block() ? 0 : INT32_MAX;
   for (const BlockId predecessor : own.predecessors) {
      if (predecessor < block)
         start_slot_ = std::min(start_slot_, end_slots_[predecessor]);
   }
   if (start_slot_ == INT32_MAX)
      start_slot_ = 0;
   for (const Phi& phi : own.phis) {
      for (uint32_t edge = 0; edge < phi.sources.size(); ++edge) {
         // What comes round a loop was most likely written at its very end.
         const BlockId from = own.predecessors[edge];
         const int age = from >= block       ? 1
                         : phi.sources[edge] ? end_slots_[from] - written_at_[phi.sources[edge]]
                                             : -long_ago;
         written_at_[phi.def] = std::max(written_at_[phi.def], start_slot_ - age);
      }
   }
   for (uint32_t local = region_.first_local; local < region_.end_local; ++local) {
      const int age = start_slot_ - written_at_[g_.locals[local].value];
      if (!g_.locals[local].from_outside || age > longest_delay)
         continue;
      for (const NodeId reader : g_.readers(local)) {
         const int delay = delay_slots(f_[g_.nodes[reader].instr].info(), 0, true);
         timings_[reader].first_slot = std::max(timings_[reader].first_slot, delay + 1 - age);
      }
   }
}

void Scheduler::end_block(BlockId block, std::span<const NodeId> order)
{
   int slot = 0;
   for (const NodeId node : order)
      states_[node].first_slot = timings_[node].first_slot;
   for (const NodeId node : order) {
      slot = std::max(slot, states_[node].first_slot);
      if (timings_[node].slots) {
         for (const Value value : f_.defs(f_[g_.nodes[node].instr]))
            written_at_[value] = start_slot_ + slot;
      }
      slot += timings_[node].slots;
      for (const Edge& edge : g_.successors(node))
         states_[edge.node].first_slot = std::max(states_[edge.node].first_slot, slot + edge.delay);
   }
   end_slots_[block] = start_slot_ + slot;
}

void Scheduler::reset()
{
   for (uint32_t place = 0; place < lean_.size(); ++place) {
      const NodeId node = lean_[place];
      states_[node] = {.waiting = static_cast<uint32_t>(g_.predecessors(node).size()),
                       .place = place,
                       .first_slot = timings_[node].first_slot};
   }
   profile_ = meter_.profile();
   pressure_ = region_.entry_pressure;
   first_ = admitted_ = 0;
   slot_ = cost_ = 0;
   flags_ = {};
}

int Scheduler::stall(NodeId node) const
{
   const State& state = states_[node];
   const int nops = std::max(state.first_slot - slot_, 0);
   return nops + flags_[0].stall(state.needs[0], nops) + flags_[1].stall(state.needs[1], nops);
}

/// Returns a place in `ready_`. The first of the lean order is always ready, and always fits.
size_t Scheduler::choose(Priority priority)
{
   for (;;) {
      size_t best = 0;
      int64_t best_key = INT64_MAX;
      for (size_t i = 0; i < ready_.size(); ++i) {
         const NodeId node = ready_[i];
         const State& state = states_[node];
         if (state.blocked_until > first_)
            continue;
         const int64_t urgency =
            priority == Priority::CriticalPath ? timings_[node].height : timings_[node].latency > 0;
         const int64_t key =
            (int64_t{stall(node)} << 48) - (urgency << 20) + (state.place - first_);
         if (key < best_key)
            best = i, best_key = key;
      }
      if (make_room(ready_[best]))
         return best;
   }
}

/// Updates the profile for taking `node` now, unless that would exceed the limit.
bool Scheduler::make_room(NodeId node)
{
   if (!can_exceed_)
      return true;
   State& state = states_[node];
   const Dependences::Node& own = g_.nodes[node];

   // Its results live from now on, and a source that it was the last to read dies earlier.
   struct Freed {
      uint32_t from;
      int units;
   };
   SmallVector<Freed, 12> freed;
   int growth = own.written - own.unread;
   for (const uint32_t local : g_.reads(node)) {
      if (g_.locals[local].live_out)
         continue;
      uint32_t last = 0;
      for (const NodeId reader : g_.readers(local)) {
         if (reader != node && !states_[reader].done)
            last = std::max(last, states_[reader].place + 1);
         if (last > state.place)
            break;
      }
      if (last == 0)
         growth -= g_.locals[local].units;
      else if (last <= state.place)
         freed.push_back({last - 1, g_.locals[local].units});
   }
   const auto change_at = [&](uint32_t place) {
      int change = growth;
      for (const auto [from, units] : freed)
         change -= place >= from ? units : 0;
      return change;
   };

   if (state.place != first_ && growth + own.unread > 0) {
      state.blocked_until = pressure_ + growth + own.unread > limit_ ? first_ + 1 : 0;
      for (uint32_t place = state.place; growth > 0 && place-- > first_;) {
         if (profile_[place] + growth > limit_ && profile_[place] + change_at(place) > limit_) {
            state.blocked_until = place + 1;
            break;
         }
      }
      if (state.blocked_until)
         return false;
   }

   for (uint32_t place = first_; growth && place < state.place; ++place)
      profile_[place] += growth;
   for (const auto [from, units] : freed) {
      for (uint32_t place = from; place < state.place; ++place)
         profile_[place] -= units;
   }
   if (state.place != first_ && (growth < 0 || !freed.empty())) {
      for (const NodeId other : ready_)
         states_[other].blocked_until = 0;
   }
   profile_[state.place] = INT32_MIN / 2;
   pressure_ += growth;
   return true;
}

void Scheduler::issue(NodeId node)
{
   State& state = states_[node];
   const Timing& timing = timings_[node];
   const int nops = std::max(state.first_slot - slot_, 0);
   cost_ += stall(node) + nops;
   slot_ += nops + timing.slots;
   for (unsigned kind = 0; kind < flags_.size(); ++kind) {
      Countdown& flag = flags_[kind];
      const bool produces = timing.wait != Wait::None && flag_index(timing.wait) == kind;
      flag.pass(nops);
      if (state.needs[kind] == flag.epoch || (produces && flag.left == 0))
         flag.settle();
      flag.pass(timing.length);
      if (produces)
         flag.left = timing.latency;
   }

   state.done = true;
   for (const Edge& edge : g_.successors(node)) {
      State& next = states_[edge.node];
      next.first_slot = std::max(next.first_slot, slot_ + edge.delay);
      if (edge.awaited)
         next.needs[flag_index(timing.wait)] = flags_[flag_index(timing.wait)].epoch;
      if (--next.waiting == 0 && next.place < admitted_)
         ready_.push_back(edge.node);
   }
   while (first_ < lean_.size() && states_[lean_[first_]].done)
      ++first_;
}

/// Returns the cycles lost, with a nop counting twice, since it also takes room in the code.
int Scheduler::run(Priority priority, std::vector<NodeId>& order)
{
   reset();
   order.clear();
   while (first_ < lean_.size()) {
      for (; admitted_ < std::min<size_t>(first_ + window, lean_.size()); ++admitted_) {
         if (states_[lean_[admitted_]].waiting == 0)
            ready_.push_back(lean_[admitted_]);
      }
      const size_t chosen = choose(priority);
      order.push_back(std::exchange(ready_[chosen], ready_.back()));
      ready_.pop_back();
      issue(order.back());
   }
   return cost_;
}

void Scheduler::schedule_block(BlockId block, std::span<const NodeId> lean, int limit,
                               std::span<NodeId> out)
{
   region_ = g_.regions[block];
   lean_ = lean;
   begin_block(block);
   std::ranges::copy(lean, out.begin());
   if (lean.size() > 1) {
      limit_ = std::max(limit, meter_.measure(region_, lean));
      int everything = region_.entry_pressure;
      for (const NodeId node : lean)
         everything += g_.nodes[node].written;
      can_exceed_ = everything > limit_;

      int best = INT32_MAX;
      for (const Priority priority : {Priority::CriticalPath, Priority::LeanOrder}) {
         const int cost = best ? run(priority, trial_) : best;
         if (cost < best) {
            best = cost;
            std::ranges::copy(trial_, out.begin());
         }
      }
   }
   if (block != f_.last_block())
      end_block(block, out);
}

} // namespace

Order schedule(const Function& function, const Dependences& graph, const Order& lean, int limit,
               Stage stage)
{
   Order order(lean.size());
   Scheduler scheduler(function, graph, stage);
   for (const BlockId block : function.blocks.keys()) {
      const Region& region = graph.regions[block];
      const size_t size = region.end - region.begin;
      scheduler.schedule_block(block, std::span(lean).subspan(region.begin, size), limit,
                               std::span(order).subspan(region.begin, size));
   }
   return order;
}

} // namespace halfpipe::adreno
