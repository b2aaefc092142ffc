// An unrolled loop loses its counter and its branches, and its arrays become plain values. A loop
// with a known bound becomes a scope that holds a copy of the body for each iteration, so any other
// exits stay breaks. Inner loops go first, and the code is cleaned up before the next level is
// weighed.

#include "compiler/nir/analysis/cost.h"
#include "compiler/nir/analysis/trip_count.h"
#include "compiler/nir/cloner.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/demote_values.h"
#include "compiler/nir/derefs.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/rules/rules.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

struct Limits {
   uint32_t repeats;
   uint32_t cost; ///< Of the copies after the first.
};
constexpr Limits usual_limits{36, 700};
/// For a loop that asks for it. The cost also holds if the counter indexes a local array.
constexpr Limits generous_limits{256, 8192};

/// Once unrolling has added this much, the remaining loops stay.
constexpr uint32_t max_growth = 1 << 17;
constexpr unsigned max_levels = 8;

struct Plan {
   ConstructId loop;
   TripCount trips;
};

class Planner {
public:
   Planner(const Shader& shader, const Nesting& nesting, uint32_t& budget)
      : shader_(shader), nesting_(nesting), counter_(shader, nesting), budget_(budget)
   {
   }

   std::optional<Plan> plan(ConstructId loop)
   {
      const Construct::Unroll hint = shader_[loop].unroll;
      if (hint == Construct::Unroll::Never)
         return std::nullopt;
      const Body body = survey(loop);
      const Limits limits = hint == Construct::Unroll::Always ? generous_limits : usual_limits;
      const auto trips = counter_.count(loop, limits.repeats);
      if (!trips)
         return std::nullopt;
      const uint64_t cost = uint64_t{std::max(trips->repeats, 1U) - 1} * body.cost;
      const uint64_t growth = uint64_t{trips->repeats} * body.size;
      if (cost > (body.indexes_local_array ? generous_limits : limits).cost || growth > budget_)
         return std::nullopt;
      budget_ -= growth;
      return Plan{loop, *trips};
   }

private:
   struct Body {
      uint32_t size = 0;
      uint32_t cost = 0;
      bool indexes_local_array = false;
   };

   Body survey(ConstructId loop) const
   {
      Body body;
      for (const BlockId block : nesting_.blocks(loop)) {
         body.size += 1 + shader_[block].phis.size() + shader_[block].instrs.size();
         for (const Value value : shader_[block].instrs) {
            const Instr& instr = shader_[value];
            body.cost += estimate_cost(shader_, instr);
            body.indexes_local_array |= instr.op == Op::deref_array &&
                                        local_modes.has(instr.mode()) &&
                                        shader_[instr.source(1)].block == shader_[loop].first;
         }
      }
      return body;
   }

   const Shader& shader_;
   const Nesting& nesting_;
   TripCounter counter_;
   uint32_t& budget_;
};

class Unroller : Cloner {
public:
   explicit Unroller(Shader& shader) : Cloner(shader, Builder::Style::Simplify), shader_(shader) {}

   void unroll(const Plan& plan, std::span<const BlockId> body)
   {
      const BlockId header = shader_[plan.loop].first;
      const BlockId first = shader_.blocks.add(
         {.predecessors = {shader_[header].predecessors[0]}, .exit = {Exit::Kind::Return}});
      b.move_to(first);
      for (uint32_t iteration = 0;; ++iteration) {
         last_trip_ = iteration == plan.trips.repeats ? plan.trips : TripCount{};
         advance_phis(header, iteration > 0);
         if (!clone_list(header))
            break;
      }
      for (const BlockId block : body) {
         if (shader_[block].exit.kind == Exit::Kind::Break)
            set_exit(shader_, block, {});
      }
      shader_[plan.loop] = {.first = first, .after = shader_[plan.loop].after};
   }

private:
   void advance_phis(BlockId header, unsigned edge)
   {
      const std::vector<Value>& phis = shader_[header].phis;
      Values next;
      for (const Value phi : phis)
         next.push_back(copy_of(shader_[phi].source(edge)));
      for (uint32_t i = 0; i < next.size(); ++i)
         map(phis[i], next[i]);
   }

   Value condition_of(ConstructId branch) override
   {
      return branch == last_trip_.branch ? b.imm_bool(last_trip_.condition)
                                         : Cloner::condition_of(branch);
   }

   Shader& shader_;
   TripCount last_trip_;
};

std::vector<ConstructId> innermost_loops(const Shader& shader, const Nesting& nesting)
{
   std::vector<ConstructId> loops;
   ConstructId latest;
   for (const BlockId block : nesting.order()) {
      const Exit exit = shader[block].exit;
      if (exit.kind == Exit::Kind::Enter && shader[exit.construct].kind == Construct::Kind::Loop)
         latest = exit.construct;
      else if (exit.kind == Exit::Kind::Repeat && exit.construct == latest)
         loops.push_back(latest);
   }
   return loops;
}

enum class Outcome : uint8_t { Nothing, Unrolled, UnrolledInsideLoop };

Outcome unroll_innermost(Shader& shader, uint32_t& budget)
{
   const Nesting nesting(shader);
   const std::vector<ConstructId> loops = innermost_loops(shader, nesting);
   if (loops.empty())
      return Outcome::Nothing;

   Planner planner(shader, nesting, budget);
   std::vector<Plan> plans;
   BitSet chosen(shader.constructs.size());
   for (const ConstructId loop : loops) {
      if (const auto plan = planner.plan(loop)) {
         plans.push_back(*plan);
         chosen.insert(loop.index);
      }
   }
   if (plans.empty())
      return Outcome::Nothing;

   demote_loop_results(shader, nesting, chosen);
   Unroller unroller(shader);
   for (const Plan& plan : plans)
      unroller.unroll(plan, nesting.blocks(plan.loop));
   const bool was_nested = std::ranges::any_of(
      plans, [&](const Plan& plan) { return bool(nesting.loop(nesting.before(plan.loop))); });
   return was_nested ? Outcome::UnrolledInsideLoop : Outcome::Unrolled;
}

} // namespace

bool opt_loop_unroll(Shader& shader)
{
   if (is_straight_line(shader))
      return false;
   uint32_t budget = max_growth;
   for (unsigned level = 0; level < max_levels; ++level) {
      const Outcome outcome = unroll_innermost(shader, budget);
      if (outcome == Outcome::Nothing)
         return level > 0;
      opt_dead_cf(shader);
      lower_vars_to_ssa(shader);
      // Only an outer loop or an index that is now constant cannot wait for the next sweep.
      if (outcome == Outcome::Unrolled && !has_variables(shader, local_modes))
         break;
      opt_if_convert(shader);
      opt_algebraic(shader);
      opt_dead_cf(shader);
      lower_vars_to_ssa(shader);
      opt_dce(shader);
   }
   return true;
}

} // namespace halfpipe::nir
