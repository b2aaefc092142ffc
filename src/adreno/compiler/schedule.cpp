#include "adreno/compiler/schedule.h"

#include "adreno/compiler/delays.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using isa::Wait;
using Edge = Dependences::Edge;
using Priority = ListScheduler::Priority;

constexpr int long_ago = -1000;

} // namespace

Scheduler::Scheduler(const Function& function, const Dependences& graph, const Order& lean,
                     Stage stage)
   : f_(function), g_(graph), lean_(lean), timings_(graph.size()), list_(graph, timings_),
     meter_(graph), outcomes_(function.blocks.size()), result_{.order = lean},
     end_slots_(function.blocks.size())
{
   time_nodes(stage);
   if (function.blocks.size() > 1) {
      written_at_.resize(function.values.size(), long_ago);
      first_slots_.resize(graph.size());
   }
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
      if (instr.num_defs == 1 && f_[f_.defs(instr)[0]].file == File::Fixed)
         timing.height = longest_delay; // For a predicate that a later block reads.
      for (const Edge& edge : g_.successors(node)) {
         const int wait = edge.awaited ? timing.latency : edge.delay;
         timing.height = std::max(timing.height, timing.length + wait + timings_[edge.node].height);
      }
   }
}

/// Carries over the delays of what the predecessors wrote last.
void Scheduler::inherit_delays(BlockId block)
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
   for (uint32_t local = g_.regions[block].first_local; local < g_.regions[block].end_local;
        ++local) {
      const int age = start_slot_ - written_at_[g_.locals[local].value];
      if (!g_.locals[local].from_outside || age > longest_delay)
         continue;
      for (const NodeId reader : g_.readers(local)) {
         const int delay = delay_slots(f_[g_.nodes[reader].instr].info(), 0, true);
         timings_[reader].first_slot = std::max(timings_[reader].first_slot, delay + 1 - age);
      }
   }
}

void Scheduler::bequeath_delays(BlockId block, std::span<const NodeId> order)
{
   int slot = 0;
   for (const NodeId node : order)
      first_slots_[node] = timings_[node].first_slot;
   for (const NodeId node : order) {
      slot = std::max(slot, first_slots_[node]);
      if (timings_[node].slots) {
         for (const Value value : f_.defs(f_[g_.nodes[node].instr]))
            written_at_[value] = start_slot_ + slot;
      }
      slot += timings_[node].slots;
      for (const Edge& edge : g_.successors(node))
         first_slots_[edge.node] = std::max(first_slots_[edge.node], slot + edge.delay);
   }
   end_slots_[block] = start_slot_ + slot;
}

Scheduler::Outcome Scheduler::schedule_block(BlockId block, int limit)
{
   const Dependences::Region& region = g_.regions[block];
   const auto lean = std::span(lean_).subspan(region.begin, region.end - region.begin);
   const auto order = std::span(result_.order).subspan(region.begin, lean.size());
   const bool is_first_time = outcomes_[block].limit < 0;
   if (is_first_time && f_.blocks.size() > 1)
      inherit_delays(block);

   Outcome outcome{.limit = limit, .lost_cycles = INT32_MAX, .limited = false};
   const int lean_peak = meter_.measure(region, lean);
   const ListScheduler::Problem problem{lean, meter_.profile(), region.entry_pressure,
                                        std::max(limit, lean_peak)};
   for (const Priority priority : {Priority::CriticalPath, Priority::LeanOrder}) {
      const auto [lost_cycles, limited] = list_.run(problem, priority, trial_);
      outcome.limited |= limited;
      if (lost_cycles < outcome.lost_cycles) {
         outcome.lost_cycles = lost_cycles;
         std::ranges::copy(trial_, order.begin());
      }
      // With registers to spare, the critical path is all but always the better guide.
      if (!limited || lost_cycles == 0)
         break;
   }
   outcome.limited &= outcome.lost_cycles > 0;
   if (is_first_time && block != f_.last_block())
      bequeath_delays(block, order);
   return outcome;
}

const Schedule& Scheduler::schedule(int limit)
{
   result_.cycles = static_cast<int>(g_.size());
   result_.limited = false;
   for (const BlockId block : f_.blocks.keys()) {
      Outcome& outcome = outcomes_[block];
      const Dependences::Region& region = g_.regions[block];
      const auto order = std::span(result_.order).subspan(region.begin, region.end - region.begin);
      if (limit > outcome.limit ? outcome.limited
                                : limit < outcome.limit && meter_.measure(region, order) > limit)
         outcome = schedule_block(block, limit);
      result_.cycles += outcome.lost_cycles;
      result_.limited |= outcome.limited;
   }
   return result_;
}

} // namespace halfpipe::adreno
