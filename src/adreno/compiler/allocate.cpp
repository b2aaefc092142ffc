#include "adreno/compiler/allocate.h"

#include "adreno/compiler/passes.h"
#include "adreno/compiler/pressure.h"
#include "adreno/compiler/schedule.h"
#include "util/bits.h"
#include "util/error.h"

#include <algorithm>
#include <cmath>

namespace halfpipe::adreno {
namespace {

/// A shader's time is taken to go as its cycles over this power of its waves. Other waves hide its
/// stalls only in part, and its instructions not at all.
constexpr double worth_of_waves = 0.3;

void spill_in_lean_order(Function& function, int limit)
{
   const Dependences graph(function, Liveness(function));
   apply_order(function, graph, order_for_pressure(graph, limit).order);
   spill(function, limit);
}

class Allocator {
public:
   Allocator(Function& function, const AllocateOptions& options)
      : function_(function), options_(options), occupancy_(options.occupancy), liveness_(function),
        graph_(function, liveness_),
        lean_(order_for_pressure(graph_, units_in(occupancy_.budget_for(1)) / 2)),
        scheduler_(function, graph_, lean_.order, occupancy_.stage())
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
   /// Vectors leave holes, the more so the more of them a schedule has in flight.
   Plan plan(uint32_t budget, int retreats = 0)
   {
      const int spare = units_in(budget) - lean_.peak;
      const int slack = spare / 12 * 2 + retreats * std::max(2, spare / 5);
      return {budget, scheduler_.schedule(units_in(budget) - slack)};
   }
   double time(int cycles, uint32_t budget) const
   {
      return cycles / std::pow(occupancy_.waves(budget), worth_of_waves);
   }
   Plan choose_budget(uint32_t least);
   std::optional<uint32_t> assign(const Plan& plan);

   Function& function_;
   const AllocateOptions& options_;
   const Occupancy& occupancy_;
   Liveness liveness_;
   Dependences graph_;
   LeanOrder lean_;
   Scheduler scheduler_;
};

/// Goes up the steps of occupancy for as long as a better schedule could make up for fewer waves.
Allocator::Plan Allocator::choose_budget(uint32_t least)
{
   Plan best = plan(least);
   int shortest = static_cast<int>(graph_.size());
   bool limited = best.schedule.limited && options_.trades_waves;
   for (uint32_t budget = least; limited && budget < occupancy_.max_footprint();) {
      const bool is_first = budget == least;
      budget = occupancy_.budget_for(budget + 1);
      const double to_beat = time(best.schedule.cycles, best.budget);
      if (is_first && time(shortest, budget) < to_beat)
         shortest = plan(occupancy_.max_footprint()).schedule.cycles;
      if (time(shortest, budget) >= to_beat ||
          occupancy_.wave_size(budget) != occupancy_.wave_size(least))
         break;
      Plan next = plan(budget);
      limited = next.schedule.limited;
      if (time(next.schedule.cycles, budget) < to_beat)
         best = std::move(next);
   }
   return best;
}

std::optional<uint32_t> Allocator::assign(const Plan& plan)
{
   apply_order(function_, graph_, plan.schedule.order);
   return assign_registers(function_, liveness_, {plan.budget, options_.reserved});
}

/// The allocator never splits a live range, so a schedule that fills the budget to the brim may not
/// fit it. Each further attempt leaves more room, until only a larger budget can help.
std::optional<uint32_t> Allocator::run()
{
   uint32_t needed = div_round_up(lean_.peak + options_.reserved.size(), units_per_vec4);
   for (const Group& group : function_.groups) {
      if (group.fixed_base != Group::anywhere)
         needed = std::max(needed, div_round_up(group.fixed_base + group.length, 4));
   }
   for (uint32_t least = std::max({needed, options_.free_footprint, 1U});
        least <= occupancy_.max_footprint();) {
      const Plan chosen = choose_budget(occupancy_.budget_for(least));
      if (const std::optional<uint32_t> footprint = assign(chosen))
         return footprint;
      const int spare = units_in(chosen.budget) - lean_.peak;
      for (int retreats = 1; retreats <= std::min(4, (spare + 1) / 2); ++retreats) {
         if (const std::optional<uint32_t> footprint = assign(plan(chosen.budget, retreats)))
            return footprint;
      }
      least = chosen.budget + 1;
   }
   return std::nullopt;
}

} // namespace

Allocated allocate(const std::function<Function()>& select, const AllocateOptions& options)
{
   const int room = static_cast<int>(options.occupancy.max_footprint()) * units_per_vec4 -
                    options.reserved.size();
   // In eighths of the file; the first attempt does not spill, and the last spills everything.
   constexpr int whole = 8;
   for (int share = options.spill_everything ? 0 : whole; share >= 0; --share) {
      Function function = select();
      if (share < whole)
         spill_in_lean_order(function, room * share / whole);
      if (options.validate)
         validate(function);
      const Liveness liveness(function);
      coalesce(function, liveness);
      if (share == whole)
         speculate(function, liveness, options.occupancy.stage());
      if (const std::optional<uint32_t> footprint = Allocator(function, options).run()) {
         if (options.validate)
            check_allocation(function);
         return {std::move(function), *footprint};
      }
   }
   unsupported("the shader's inputs, outputs and arrays need more than its {} registers",
               4 * options.occupancy.max_footprint());
}

} // namespace halfpipe::adreno
