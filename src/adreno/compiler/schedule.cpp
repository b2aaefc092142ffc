#include "adreno/compiler/schedule.h"

#include "adreno/compiler/delays.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using isa::Wait;
using Edge = DependenceGraph::Edge;
using Priority = ListScheduler::Priority;

/// The write slot of a value whose delay has certainly passed.
constexpr int long_ago = -1000;
/// A result that only later blocks use should still start early, though it is less urgent than one
/// that this block waits for. Its latency, divided by this, counts towards its height.
constexpr int later_block_discount = 2;
/// In a block of up to so many instructions, the critical path decides the time.
constexpr uint32_t short_block = 40;

} // namespace

Scheduler::Scheduler(const Function& function, const DependenceGraph& graph,
                     const Order& base_order, const Delays& delays)
   : f_(function), g_(graph), delays_(delays), base_order_(base_order), timings_(graph.size()),
     list_(graph, timings_), meter_(graph), block_results_(function.blocks.size()),
     result_{.order = base_order}, end_slots_(function.blocks.size())
{
   compute_timings();
   hasten_varying_fetches();
   if (function.blocks.size() > 1) {
      written_at_.resize(function.values.size(), long_ago);
      first_slots_.resize(graph.size());
   }
}

NodeId Scheduler::partner_of(NodeId node) const
{
   const auto is_move = [&](NodeId id) {
      return f_[g_.nodes[id].instr].code.opcode == Opcode::mov;
   };
   if (!is_move(node) || g_.successors(node).empty())
      return node;
   std::optional<NodeId> last;
   for (const Edge& edge :
        g_.predecessors(std::ranges::min(g_.successors(node), {}, &Edge::node).node)) {
      if (!is_move(edge.node))
         last = std::max(last.value_or(0), edge.node);
   }
   return last.value_or(node);
}

void Scheduler::compute_timings()
{
   for (NodeId node = g_.size(); node--;) {
      const Instr& instr = f_[g_.nodes[node].instr];
      Timing& timing = timings_[node];
      timing.wait = instr.info().wait;
      timing.partner = partner_of(node);
      timing.length = instr.macro != Macro::ArrayBegin && instr.macro != Macro::ArrayEnd;
      timing.slots = is_alu(instr.info()) || instr.code.opcode == Opcode::kill;
      if (timing.wait != Wait::None) {
         int components = instr.num_defs;
         while (components > 1 && !f_.defs(instr)[components - 1])
            --components;
         timing.latency = delays_.sync_latency(instr.code.opcode, components);
      }
      timing.height = timing.latency / later_block_discount;
      if (instr.num_defs == 1 && f_[f_.defs(instr)[0]].reg_class == RegClass::Fixed)
         timing.height = delays_.longest(); // For a predicate that a later block reads.
      for (const Edge& edge : g_.successors(node)) {
         const int wait = edge.needs_sync ? timing.latency : edge.delay;
         timing.height = std::max(timing.height, timing.length + wait + timings_[edge.node].height);
      }
   }
}

/// The storage of the varyings is held until their last fetch, and other primitives wait for it. So
/// in a long block the fetches are nearly as urgent as its critical path.
void Scheduler::hasten_varying_fetches()
{
   const DependenceGraph::Region& first = g_.regions[f_.first_block()];
   if (first.end - first.begin <= short_block)
      return;
   const auto timings = std::span(timings_).subspan(first.begin, first.end - first.begin);
   const int critical = std::ranges::max(timings, {}, &Timing::height).height;
   for (NodeId node = first.begin; node < first.end; ++node) {
      if (f_[g_.nodes[node].instr].is_varying_fetch())
         timings_[node].height = std::max(timings_[node].height, critical - critical / 10);
   }
}

/// Sets `first_slot` for the uses of values that a predecessor wrote in its last few slots.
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
         // The end of a loop has not been scheduled yet. Assume that it writes the source last.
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
      if (!g_.locals[local].defined_at_entry || age > delays_.longest())
         continue;
      for (const NodeId user : g_.users(local)) {
         const int delay = delays_.slots(f_[g_.nodes[user].instr].info(), 0, true);
         timings_[user].first_slot = std::max(timings_[user].first_slot, delay + 1 - age);
      }
   }
}

/// Notes the slot in which the block writes each value, for inherit_delays() in later blocks.
void Scheduler::record_write_slots(BlockId block, std::span<const NodeId> order)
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

Scheduler::BlockResult Scheduler::schedule_block(BlockId block, int limit)
{
   const DependenceGraph::Region& region = g_.regions[block];
   const auto base_order = std::span(base_order_).subspan(region.begin, region.end - region.begin);
   const auto order = std::span(result_.order).subspan(region.begin, base_order.size());
   const bool is_first_time = block_results_[block].limit < 0;
   if (is_first_time && f_.blocks.size() > 1)
      inherit_delays(block);

   BlockResult scheduled{.limit = limit, .lost_cycles = INT32_MAX, .limited = false};
   const int base_peak = meter_.measure(region, base_order);
   const ListScheduler::Problem problem{base_order, meter_.profile(), region.entry_pressure,
                                        std::max(limit, base_peak)};
   for (const Priority priority : {Priority::CriticalPath, Priority::BaseOrder}) {
      const auto [lost_cycles, limited] = list_.run(problem, priority, trial_);
      scheduled.limited |= limited;
      if (lost_cycles < scheduled.lost_cycles) {
         scheduled.lost_cycles = lost_cycles;
         std::ranges::copy(trial_, order.begin());
      }
      // The second priority hardly ever wins unless the limit held the first one back.
      if (!limited || lost_cycles == 0)
         break;
   }
   scheduled.limited &= scheduled.lost_cycles > 0;
   if (is_first_time && block != f_.last_block())
      record_write_slots(block, order);
   return scheduled;
}

const Schedule& Scheduler::schedule(int limit)
{
   result_.cycles = static_cast<int>(g_.size());
   result_.limited = false;
   for (const BlockId block : f_.blocks.keys()) {
      BlockResult& scheduled = block_results_[block];
      const DependenceGraph::Region& region = g_.regions[block];
      const auto order = std::span(result_.order).subspan(region.begin, region.end - region.begin);
      const bool could_improve = limit > scheduled.limit && scheduled.limited;
      if (could_improve || (limit < scheduled.limit && meter_.measure(region, order) > limit))
         scheduled = schedule_block(block, limit);
      result_.cycles += scheduled.lost_cycles;
      result_.limited |= scheduled.limited;
   }
   return result_;
}

} // namespace halfpipe::adreno
