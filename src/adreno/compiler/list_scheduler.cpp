#include "adreno/compiler/list_scheduler.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using isa::Wait;

/// How far down the lean order an instruction may be fetched from.
constexpr uint32_t window = 160;

unsigned flag_index(Wait wait)
{
   return wait == Wait::Sy;
}

} // namespace

void ListScheduler::reset()
{
   int everything = problem_.entry_pressure;
   for (uint32_t place = 0; place < problem_.lean.size(); ++place) {
      const NodeId node = problem_.lean[place];
      states_[node] = {.waiting = static_cast<uint32_t>(g_.predecessors(node).size()),
                       .place = place,
                       .first_slot = timings_[node].first_slot};
      everything += g_.nodes[node].written;
   }
   can_exceed_ = everything > problem_.limit;
   profile_.assign(problem_.profile.begin(), problem_.profile.end());
   pressure_ = problem_.entry_pressure;
   first_ = admitted_ = 0;
   slot_ = 0;
   flags_ = {};
   solution_ = {};
}

void ListScheduler::make_ready(NodeId node)
{
   const State& state = states_[node];
   const int64_t urgency =
      priority_ == Priority::CriticalPath ? timings_[node].height : timings_[node].latency > 0;
   const Ready ready{state.place - (urgency << 32), node, 0, state.first_slot, state.needs};
   ready_.push_back(ready);
   auto at = ready_.end() - 1;
   for (; at != ready_.begin() && at[-1].rank < ready.rank; --at)
      *at = at[-1];
   *at = ready;
}

inline int ListScheduler::stall(const Ready& ready) const
{
   const int nops = std::max(ready.first_slot - slot_, 0);
   const auto wait = [&](unsigned kind) {
      return ready.needs[kind] == flags_[kind].epoch ? std::max(flags_[kind].left - nops, 0) : 0;
   };
   return nops + wait(0) + wait(1);
}

/// Returns a place in `ready_`. The first of the lean order is always ready, and always fits.
size_t ListScheduler::choose()
{
   for (;;) {
      size_t best = 0;
      int least = INT32_MAX;
      for (size_t i = ready_.size(); i--;) {
         const int own = ready_[i].blocked_until > first_ ? INT32_MAX : stall(ready_[i]);
         if (own == 0 && make_room(ready_[i]))
            return i;
         if (own != 0 && own < least)
            best = i, least = own;
      }
      if (make_room(ready_[best]))
         return best;
   }
}

ListScheduler::Change ListScheduler::change_of(NodeId node) const
{
   const uint32_t place = states_[node].place;
   Change change{.growth = g_.nodes[node].written - g_.nodes[node].unread};
   for (const uint32_t local : g_.reads(node)) {
      if (g_.locals[local].live_out)
         continue;
      // One past the last other reader. Readers stand roughly in order, so a late one shows soon.
      uint32_t last = 0;
      const std::span<const NodeId> readers = g_.readers(local);
      for (size_t i = readers.size(); i-- && last <= place;) {
         if (readers[i] != node && !states_[readers[i]].done)
            last = std::max(last, states_[readers[i]].place + 1);
      }
      if (last == 0)
         change.growth -= g_.locals[local].units;
      else if (last <= place)
         change.deaths.push_back({last - 1, g_.locals[local].units});
   }
   return change;
}

/// One past the last place before `end` at which the change would exceed the limit, or 0.
uint32_t ListScheduler::last_overflow(const Change& change, uint32_t end) const
{
   int16_t peak = 0;
   for (const int16_t pressure : std::span(profile_).subspan(first_, end - first_))
      peak = std::max(peak, pressure);
   for (uint32_t place = end; peak + change.growth > problem_.limit && place-- > first_;) {
      int excess = profile_[place] + change.growth - problem_.limit;
      for (size_t i = 0; excess > 0 && i < change.deaths.size(); ++i)
         excess -= place >= change.deaths[i].place ? change.deaths[i].units : 0;
      if (excess > 0)
         return place + 1;
   }
   return 0;
}

/// Updates the profile for taking the node now, unless that would exceed the limit.
bool ListScheduler::make_room(Ready& ready)
{
   if (!can_exceed_)
      return true;
   const uint32_t place = states_[ready.node].place;
   const Change change = change_of(ready.node);
   if (place != first_) {
      ready.blocked_until = change.growth > 0 ? last_overflow(change, place) : 0;
      if (pressure_ + change.growth + g_.nodes[ready.node].unread > problem_.limit)
         ready.blocked_until = std::max(ready.blocked_until, first_ + 1);
      if (ready.blocked_until) {
         solution_.limited = true;
         return false;
      }

      const auto add = [&](uint32_t from, int units) {
         for (int16_t& pressure : std::span(profile_).subspan(from, units ? place - from : 0))
            pressure = static_cast<int16_t>(pressure + units);
      };
      add(first_, change.growth);
      for (const auto [from, units] : change.deaths)
         add(from, -units);
      // Room made from some place on can only free what was blocked there or later.
      uint32_t relieved = change.growth < 0 ? first_ : place;
      for (const auto [from, units] : change.deaths)
         relieved = std::min(relieved, from);
      for (size_t i = 0; relieved < place && i < ready_.size(); ++i) {
         if (ready_[i].blocked_until > relieved && ready_[i].blocked_until <= place + 1)
            ready_[i].blocked_until = 0;
      }
   }
   profile_[place] = INT16_MIN / 2;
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
      Countdown& flag = flags_[kind];
      const bool produces = timing.wait != Wait::None && flag_index(timing.wait) == kind;
      flag.pass(nops);
      if (ready.needs[kind] == flag.epoch || (produces && flag.left == 0))
         flag.settle();
      flag.pass(timing.length);
      if (produces)
         flag.left = timing.latency;
   }

   states_[ready.node].done = true;
   for (const Dependences::Edge& edge : g_.successors(ready.node)) {
      State& next = states_[edge.node];
      next.first_slot = std::max(next.first_slot, slot_ + edge.delay);
      if (edge.awaited)
         next.needs[flag_index(timing.wait)] = flags_[flag_index(timing.wait)].epoch;
      if (--next.waiting == 0 && next.place < admitted_)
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
   const std::span<const NodeId> lean = problem.lean;
   while (first_ < lean.size()) {
      for (; admitted_ < std::min<size_t>(first_ + window, lean.size()); ++admitted_) {
         if (states_[lean[admitted_]].waiting == 0)
            make_ready(lean[admitted_]);
      }
      const auto chosen = ready_.begin() + static_cast<ptrdiff_t>(choose());
      const Ready ready = *chosen;
      ready_.erase(chosen);
      order.push_back(ready.node);
      issue(ready);
      while (first_ < lean.size() && states_[lean[first_]].done)
         ++first_;
   }
   return solution_;
}

} // namespace halfpipe::adreno
