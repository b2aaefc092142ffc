#include "adreno/compiler/allocate.h"

#include "adreno/compiler/passes.h"
#include "adreno/compiler/pressure.h"
#include "adreno/compiler/schedule.h"
#include "util/bits.h"
#include "util/error.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace halfpipe::adreno {
namespace {

/// A shader's time is estimated as cycles / (resident invocations)^wave_exponent. The exponent is
/// well below 1, because other waves hide only part of a wave's stalls, and none of its
/// instructions.
constexpr double wave_exponent = 0.3;

constexpr int full_register = units_of(RegClass::Full);

// The *spare* units of a budget are those that the minimum-pressure order does not need. The
// scheduler does not get them all, because the vectors that it overlaps leave holes between them.

/// One full register is held back for every so many spare units.
constexpr int spare_units_per_hole = 12;
/// Each retry holds back another 1 / retry_divisor of the spare units, and at least one register.
constexpr int retry_divisor = 5;
constexpr int max_retries = 4;

/// The search for a lower pressure stops at 1 / low_pressure_divisor of the smallest budget.
constexpr int low_pressure_divisor = 2;
/// The share of the register file that each attempt may fill. The first does not spill, and
/// the last spills everything.
constexpr int whole_file = 32;
constexpr int spill_shares[] = {whole_file, 31, 30, 28, 24, 20, 16, 8, 0};
/// A value that takes up to this many instructions to compute again is not worth spilling.
constexpr uint32_t cost_of_spilling = 4;

/// Returns the peak.
int order_for_pressure(Function& function, const Delays& delays, int good_enough)
{
   const DependenceGraph graph(function, Liveness(function), delays);
   const MinPressureOrder best = min_pressure_order(graph, good_enough);
   apply_order(function, graph, best.order);
   return best.peak;
}

void order_and_spill(Function& function, const Delays& delays, int room, int share)
{
   const int limit = room * share / whole_file;
   // Recomputation leaves room for one instruction's results, which the spiller counts too.
   order_and_recompute(function, delays, limit - units_per_vec4, share ? cost_of_spilling : 0);
   spill(function, limit, std::min<int>(room, isa::reg::first_shared) * share / whole_file);
}

/// A copy and its source may have been given the same register, if the schedule has parted them.
void remove_idle_moves(Function& function)
{
   const auto is_idle = [&](InstrId id) {
      const Instr& instr = function[id];
      if (instr.code.opcode != Opcode::mov || instr.macro != Macro::None || !instr.source_length[0])
         return false;
      const ValueInfo& to = function[function.defs(instr)[0]];
      const ValueInfo& from = function[function.uses(instr)[0]];
      return to.reg == from.reg && to.reg_class == from.reg_class;
   };
   for (Block& block : function.blocks)
      std::erase_if(block.instrs, is_idle);
}

class Allocator {
public:
   Allocator(Function& function, const AllocateOptions& options)
      : function_(function), options_(options), occupancy_(options.occupancy), liveness_(function),
        graph_(function, liveness_, options.delays),
        min_pressure_(
           min_pressure_order(graph_, units_in(occupancy_.budget_for(1)) / low_pressure_divisor)),
        scheduler_(function, graph_, min_pressure_.order, options.delays)
   {
   }

   /// Returns the footprint, or nothing if the function must spill.
   std::optional<uint32_t> run();

private:
   struct Plan {
      uint32_t budget = 0;
      Schedule schedule;
   };

   int units_in(uint32_t footprint) const
   {
      return static_cast<int>(footprint) * units_per_vec4 - options_.reserved.size();
   }
   int spare_units(uint32_t budget) const { return units_in(budget) - min_pressure_.peak; }
   Plan plan(uint32_t budget, int retries = 0)
   {
      const int spare = spare_units(budget);
      assert(spare >= 0);
      const int held_back = spare / spare_units_per_hole * full_register +
                            retries * std::max(full_register, spare / retry_divisor);
      return {budget, scheduler_.schedule(units_in(budget) - held_back)};
   }
   double estimated_time(int cycles, uint32_t budget) const
   {
      return cycles / std::pow(occupancy_.resident_invocations(budget), wave_exponent);
   }
   Plan choose_budget(uint32_t smallest);
   std::optional<uint32_t> assign(const Plan& plan);

   Function& function_;
   const AllocateOptions& options_;
   const Occupancy& occupancy_;
   Liveness liveness_;
   DependenceGraph graph_;
   MinPressureOrder min_pressure_;
   Scheduler scheduler_;
};

/// Tries larger budgets for as long as a better schedule could make up for the waves that they
/// lose. It never gives up double waves that speed up the arithmetic.
Allocator::Plan Allocator::choose_budget(uint32_t smallest)
{
   Plan best = plan(smallest);
   // The best that any budget could reach: at first a schedule with no lost cycle. If even that
   // does not rule out the next budget, the schedule for the whole file gives a closer estimate.
   int fewest_cycles = static_cast<int>(graph_.size());
   bool limited = best.schedule.limited && options_.trades_waves;
   for (uint32_t budget = smallest; limited && budget < occupancy_.max_footprint();) {
      const bool is_first = budget == smallest;
      budget = occupancy_.budget_for(budget + 1);
      const double to_beat = estimated_time(best.schedule.cycles, best.budget);
      if (is_first && estimated_time(fewest_cycles, budget) < to_beat)
         fewest_cycles = plan(occupancy_.max_footprint()).schedule.cycles;
      if (estimated_time(fewest_cycles, budget) >= to_beat ||
          (occupancy_.needs_double_waves() &&
           occupancy_.wave_size(budget) != occupancy_.wave_size(smallest)))
         break;
      Plan next = plan(budget);
      limited = next.schedule.limited;
      if (estimated_time(next.schedule.cycles, budget) < to_beat)
         best = std::move(next);
   }
   return best;
}

std::optional<uint32_t> Allocator::assign(const Plan& plan)
{
   apply_order(function_, graph_, plan.schedule.order);
   return assign_registers(function_, liveness_, {plan.budget, options_.reserved});
}

std::optional<uint32_t> Allocator::run()
{
   uint32_t needed = div_round_up(min_pressure_.peak + options_.reserved.size(), units_per_vec4);
   for (const Web& web : function_.webs) {
      if (web.fixed_base != Web::anywhere)
         needed = std::max(needed, div_round_up(web.fixed_base + web.length, registers_per_vec4));
   }
   for (uint32_t smallest = std::max({needed, options_.min_footprint, 1U});
        smallest <= occupancy_.max_footprint();) {
      const Plan chosen = choose_budget(occupancy_.budget_for(smallest));
      if (const std::optional<uint32_t> footprint = assign(chosen))
         return footprint;
      const int spare_registers = (spare_units(chosen.budget) + 1) / full_register;
      for (int retries = 1; retries <= std::min(max_retries, spare_registers); ++retries) {
         if (const std::optional<uint32_t> footprint = assign(plan(chosen.budget, retries)))
            return footprint;
      }
      // Any order is better than starting to spill, or than a preamble that costs the body waves.
      const bool would_spill =
         chosen.budget == occupancy_.max_footprint() && !function_.private_bytes;
      if (would_spill || !options_.trades_waves) {
         if (const auto footprint = assign({chosen.budget, {min_pressure_.order}}))
            return footprint;
      }
      smallest = chosen.budget + 1;
   }
   return std::nullopt;
}

} // namespace

void order_and_recompute(Function& function, const Delays& delays, int limit, uint32_t max_cost)
{
   if (!max_cost) {
      order_for_pressure(function, delays, limit);
      return;
   }
   // Ordering first may leave less to repeat. But it may also trade values that could be repeated
   // for others, or part the uses of a vector, which is then loaded once for each component.
   Function unordered = function;
   order_for_pressure(function, delays, limit);
   const auto finish = [&](Function& attempt) {
      recompute(attempt, limit, max_cost);
      const int reached = limit + units_per_vec4; // It does not count one instruction's results.
      size_t size = 0;
      for (const Block& block : attempt.blocks)
         size += block.instrs.size();
      return std::pair(std::max(order_for_pressure(attempt, delays, reached), reached), size);
   };
   const auto cost_if_ordered = finish(function);
   if (finish(unordered) < cost_if_ordered)
      function = std::move(unordered);
}

Allocated allocate(const std::function<Function()>& select, const AllocateOptions& options)
{
   const int room = static_cast<int>(options.occupancy.max_footprint()) * units_per_vec4 -
                    options.reserved.size();
   for (const int share :
        std::span(spill_shares).last(options.spill_everything ? 1 : std::size(spill_shares))) {
      const bool spills = share < whole_file;
      Function function = select();
      if (spills)
         order_and_spill(function, options.delays, room, share);
      if (options.validate)
         validate(function);
      const Liveness liveness(function);
      coalesce(function, liveness, options.gpu);
      if (!spills)
         speculate(function, liveness, options.delays);
      if (const std::optional<uint32_t> footprint = Allocator(function, options).run()) {
         if (options.validate)
            check_allocation(function);
         remove_idle_moves(function);
         return {std::move(function), *footprint};
      }
   }
   unsupported("the shader's inputs, outputs and arrays need more than its {} registers",
               registers_per_vec4 * options.occupancy.max_footprint());
}

/// The shared registers are allocated as a small file of their own, and then renumbered.
bool allocate_shared(Function& function, const AllocateOptions& options)
{
   constexpr int registers = isa::reg::end_of_shared - isa::reg::first_shared;
   AssignOptions file{.budget = registers / registers_per_vec4, .half_registers = registers};
   for (int axis = 0; axis < 3; ++axis)
      file.reserved.add(workgroup_id_register - isa::reg::first_shared + axis, RegClass::Full);
   const int room = registers * full_register - file.reserved.size();

   if (options.validate)
      validate(function);
   const Delays delays = options.delays.on_scalar_alu();
   const Liveness liveness(function);
   coalesce(function, liveness, options.gpu);
   const DependenceGraph graph(function, liveness, delays);
   const MinPressureOrder min_pressure = min_pressure_order(graph, room / low_pressure_divisor);
   if (min_pressure.peak > room)
      return false;

   Scheduler scheduler(function, graph, min_pressure.order, delays);
   const auto fits = [&](int limit) {
      apply_order(function, graph, scheduler.schedule(limit).order);
      return assign_registers(function, liveness, file).has_value();
   };
   if (!fits(room - units_per_vec4) && !fits(min_pressure.peak))
      return false;
   if (options.validate)
      check_allocation(function);
   for (ValueInfo& value : function.values)
      value.reg += value.reg_class == RegClass::Fixed ? 0 : isa::reg::first_shared;
   return true;
}

} // namespace halfpipe::adreno
