#include "adreno/compiler/allocate.h"

#include "adreno/compiler/passes.h"
#include "adreno/compiler/pressure.h"
#include "adreno/compiler/schedule.h"
#include "util/bits.h"
#include "util/error.h"

namespace halfpipe::adreno {
namespace {

void spill_in_lean_order(Function& function, int limit)
{
   const Dependences graph(function, Liveness(function));
   apply_order(function, graph, order_for_pressure(graph, limit).order);
   spill(function, limit);
}

/// The allocator never splits a live range, so a schedule that fills the budget to the brim may not
/// fit it. Each further attempt leaves more room, and the last is the lean order itself.
std::optional<uint32_t> schedule_and_assign(Function& function, const AllocateOptions& options)
{
   const int reserved = options.reserved.size();
   const auto units_in = [&](uint32_t footprint) {
      return static_cast<int>(footprint) * units_per_vec4 - reserved;
   };
   const Liveness liveness(function);
   const Dependences graph(function, liveness);
   const LeanOrder lean = order_for_pressure(graph, units_in(options.budget_for(1)) / 2);
   if (lean.peak > units_in(options.max_footprint))
      return std::nullopt;

   uint32_t budget =
      options.budget_for(std::max(div_round_up(lean.peak + reserved, units_per_vec4), 1U));
   for (;;) {
      const int limit = units_in(budget);
      for (const int slack : {0, 2 + limit / 16, 4 + limit / 8, limit}) {
         apply_order(function, graph,
                     schedule(function, graph, lean.order, limit - slack, options.stage));
         const std::optional<uint32_t> footprint =
            assign_registers(function, liveness, {budget, options.reserved});
         if (footprint)
            return footprint;
         if (limit - slack <= lean.peak / 2)
            break;
      }
      if (budget >= options.max_footprint)
         return std::nullopt;
      budget = options.budget_for(budget + 1);
   }
}

} // namespace

Allocated allocate(const std::function<Function()>& select, const AllocateOptions& options)
{
   const int room =
      static_cast<int>(options.max_footprint) * units_per_vec4 - options.reserved.size();
   // In eighths of the file; the first attempt does not spill, and the last spills everything.
   constexpr int whole = 8;
   for (int share = options.spill_everything ? 0 : whole; share >= 0; --share) {
      Function function = select();
      if (share < whole)
         spill_in_lean_order(function, room * share / whole);
      if (options.validate)
         validate(function);
      coalesce(function);
      if (const std::optional<uint32_t> footprint = schedule_and_assign(function, options)) {
         if (options.validate)
            check_allocation(function);
         return {std::move(function), *footprint};
      }
   }
   unsupported("the shader's inputs, outputs and arrays need more than its {} registers",
               4 * options.max_footprint);
}

} // namespace halfpipe::adreno
