#include "adreno/compiler/list_scheduler.h"

#include "util/bits.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::adreno {
namespace {

using isa::Wait;

/// An instruction moves up by fewer positions than this, which keeps the time linear.
constexpr uint32_t window = 160;
/// The profile's entry for a scheduled instruction. No later change brings it near the limit.
constexpr int16_t no_pressure = INT16_MIN / 2;
/// The profile is searched so many positions at a time, and padded to a multiple of that.
constexpr uint32_t stride = 16;

unsigned flag_index(Wait wait)
{
   return wait == Wait::Sy;
}

} // namespace

void ListScheduler::reset()
{
   int worst_pressure = problem_.entry_pressure;
   for (uint32_t position = 0; position < problem_.base_order.size(); ++position) {
      const NodeId node = problem_.base_order[position];
      states_[node] = {.waiting = static_cast<uint32_t>(g_.predecessors(node).size()),
                       .position = position,
                       .first_slot = timings_[node].first_slot};
      worst_pressure += g_.nodes[node].result_units;
   }
   can_exceed_ = worst_pressure > problem_.limit;
   profile_.assign(problem_.profile.begin(), problem_.profile.end());
   profile_.resize(align_up(profile_.size(), stride), no_pressure);
   pressure_ = problem_.entry_pressure;
   first_unscheduled_ = window_end_ = 0;
   slot_ = 0;
   flags_ = {};
   solution_ = {};
}

void ListScheduler::make_ready(NodeId node)
{
   const State& state = states_[node];
   const int64_t urgency =
      priority_ == Priority::CriticalPath ? timings_[node].height : timings_[node].latency > 0;
   const Ready ready{state.position - (urgency << 32), node, 0, state.first_slot,
                     state.awaited_epoch};
   ready_.push_back(ready);
   auto at = ready_.end() - 1;
   for (; at != ready_.begin() && at[-1].rank < ready.rank; --at)
      *at = at[-1];
   *at = ready;
}

/// The cycles that would be lost to nops and sync flags if the instruction came next.
inline int ListScheduler::stall(const Ready& ready) const
{
   const int nops = std::max(ready.first_slot - slot_, 0);
   const auto wait = [&](unsigned kind) {
      return ready.awaited_epoch[kind] == flags_[kind].epoch
                ? std::max(flags_[kind].cycles_left - nops, 0)
                : 0;
   };
   return nops + wait(0) + wait(1);
}

/// A move is ready long before the rest of its vector, and could fill any idle slot. But it then
/// holds a register that a load could have used. So it waits until its partner is ready too.
inline bool ListScheduler::is_premature(NodeId node) const
{
   return states_[timings_[node].partner].waiting > 0 &&
          states_[node].position != first_unscheduled_;
}

/// Returns the index in `ready_` of the next instruction, whose registers it has reserved. Each
/// failure to reserve blocks one candidate. The next of the base order never fails, so the loop
/// ends.
size_t ListScheduler::choose()
{
   assert(!ready_.empty());
   for (;;) {
      size_t best = 0;
      int least = INT32_MAX;
      for (size_t i = ready_.size(); i--;) {
         const bool is_held = ready_[i].blocked_until > first_unscheduled_ ||
                              (priority_ == Priority::BaseOrder && is_premature(ready_[i].node));
         const int own = is_held ? INT32_MAX : stall(ready_[i]);
         if (own == 0 && try_reserve(ready_[i]))
            return i;
         if (own != 0 && own < least)
            best = i, least = own;
      }
      if (try_reserve(ready_[best]))
         return best;
   }
}

ListScheduler::PressureChange ListScheduler::pressure_change(NodeId node) const
{
   const uint32_t position = states_[node].position;
   PressureChange change{.growth = g_.nodes[node].result_units - g_.nodes[node].unused_units};
   for (const uint32_t local : g_.uses(node)) {
      if (g_.locals[local].live_out)
         continue;
      // One past the position of the last other use that is still unscheduled. A use after this
      // node settles the matter. The list is roughly in order, so the search starts at its end.
      uint32_t last = 0;
      const std::span<const NodeId> users = g_.users(local);
      for (size_t i = users.size(); i-- && last <= position;) {
         if (users[i] != node && !states_[users[i]].done)
            last = std::max(last, states_[users[i]].position + 1);
      }
      if (last == 0)
         change.growth -= g_.locals[local].units;
      else if (last <= position)
         change.deaths.push_back({last - 1, g_.locals[local].units});
   }
   return change;
}

int ListScheduler::PressureChange::freed_at(uint32_t position) const
{
   int units = 0;
   for (const Death death : deaths)
      units += position >= death.position ? death.units : 0;
   return units;
}

/// One past the last position before `end` at which the change would exceed the limit, or 0.
uint32_t ListScheduler::last_overflow(const PressureChange& change, uint32_t end) const
{
   const int room = problem_.limit - change.growth;
   while (end > first_unscheduled_) {
      const uint32_t begin = (end - 1) / stride * stride;
      int16_t peak = no_pressure;
      for (const int16_t pressure : std::span<const int16_t, stride>(&profile_[begin], stride))
         peak = std::max(peak, pressure);
      for (uint32_t position = end; peak > room && position-- > begin;) {
         if (profile_[position] > room && profile_[position] - change.freed_at(position) > room)
            return position + 1;
      }
      end = begin;
   }
   return 0;
}

/// Applies the change for a node that moves up from `position`.
void ListScheduler::update_profile(const PressureChange& change, uint32_t position)
{
   const auto add = [&](uint32_t from, int units) {
      for (int16_t& pressure : std::span(profile_).subspan(from, units ? position - from : 0))
         pressure = static_cast<int16_t>(pressure + units);
   };
   add(first_unscheduled_, change.growth);
   for (const auto [from, units] : change.deaths)
      add(from, -units);

   // An instruction gets another try if the pressure may have fallen where it was blocked.
   uint32_t first_lowered = change.growth < 0 ? first_unscheduled_ : position;
   for (const auto [from, units] : change.deaths)
      first_lowered = std::min(first_lowered, from);
   for (size_t i = 0; first_lowered < position && i < ready_.size(); ++i) {
      if (ready_[i].blocked_until > first_lowered && ready_[i].blocked_until <= position + 1)
         ready_[i].blocked_until = 0;
   }
}

/// Accounts for the node's registers as if it came next. If that would exceed the limit, now or
/// later in the base order, it marks the node as blocked instead and returns false.
bool ListScheduler::try_reserve(Ready& ready)
{
   if (!can_exceed_)
      return true;
   const uint32_t position = states_[ready.node].position;
   const PressureChange change = pressure_change(ready.node);
   const int pressure_after = pressure_ + change.growth + g_.nodes[ready.node].unused_units;
   if (position != first_unscheduled_) {
      ready.blocked_until = change.growth > 0 ? last_overflow(change, position) : 0;
      if (pressure_after > problem_.limit)
         ready.blocked_until = std::max(ready.blocked_until, first_unscheduled_ + 1);
      if (ready.blocked_until) {
         solution_.limited = true;
         return false;
      }
      update_profile(change, position);
   }
   assert(pressure_after <= problem_.limit);
   profile_[position] = no_pressure;
   pressure_ += change.growth;
   return true;
}

void ListScheduler::issue(const Ready& ready)
{
   const Timing& timing = timings_[ready.node];
   const int nops = std::max(ready.first_slot - slot_, 0);
   solution_.lost_cycles += stall(ready);
   slot_ += nops + timing.slots;
   for (unsigned kind = 0; kind < flags_.size(); ++kind) {
      SyncFlag& flag = flags_[kind];
      const bool produces = timing.wait != Wait::None && flag_index(timing.wait) == kind;
      flag.elapse(nops);
      if (ready.awaited_epoch[kind] == flag.epoch || (produces && flag.cycles_left == 0))
         flag.complete();
      flag.elapse(timing.length);
      if (produces)
         flag.cycles_left = timing.latency;
   }

   states_[ready.node].done = true;
   for (const DependenceGraph::Edge& edge : g_.successors(ready.node)) {
      State& next = states_[edge.node];
      next.first_slot = std::max(next.first_slot, slot_ + edge.delay);
      if (edge.needs_sync)
         next.awaited_epoch[flag_index(timing.wait)] = flags_[flag_index(timing.wait)].epoch;
      if (--next.waiting == 0 && next.position < window_end_)
         make_ready(edge.node);
   }
}

ListScheduler::Solution ListScheduler::run(const Problem& problem, Priority priority,
                                           std::vector<NodeId>& order)
{
   problem_ = problem;
   priority_ = priority;
   reset();
   order.clear();
   const std::span<const NodeId> base_order = problem.base_order;
   while (first_unscheduled_ < base_order.size()) {
      for (; window_end_ < std::min<size_t>(first_unscheduled_ + window, base_order.size());
           ++window_end_) {
         if (states_[base_order[window_end_]].waiting == 0)
            make_ready(base_order[window_end_]);
      }
      const auto chosen = ready_.begin() + static_cast<ptrdiff_t>(choose());
      const Ready ready = *chosen;
      ready_.erase(chosen);
      order.push_back(ready.node);
      issue(ready);
      while (first_unscheduled_ < base_order.size() && states_[base_order[first_unscheduled_]].done)
         ++first_unscheduled_;
   }
   return solution_;
}

} // namespace halfpipe::adreno
