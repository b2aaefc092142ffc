// An unrolled loop loses its counter and its branches, and its arrays become plain values. A loop
// with a known bound becomes a scope that holds a copy of the body for each iteration, so any other
// exits stay breaks.
//
// This pass takes only the innermost loops. The table repeats it in the group opt_loop_unroll,
// which cleans the code up before the next level is weighed.

#include "compiler/nir/analysis/cost.h"
#include "compiler/nir/analysis/trip_count.h"
#include "compiler/nir/cloner.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/demote_values.h"
#include "compiler/nir/derefs.h"
#include "compiler/nir/opt/opt.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

struct UnrollLimits {
   uint32_t repeats;
   uint32_t cost; ///< Of the copies after the first.
};
constexpr uint32_t usual_repeats = 36;
/// For a loop that asks for it. The cost also holds if the counter indexes a local array.
constexpr UnrollLimits generous_limits{256, 8192};

constexpr size_t max_index_terms = 12;

/// Once unrolling has added this much, the remaining loops stay.
constexpr uint32_t max_growth = 1 << 17;

struct Plan {
   ConstructId loop;
   TripCount trips;
};

class Planner {
public:
   Planner(Shader& shader, const Nesting& nesting)
      : shader_(shader), nesting_(nesting), counter_(shader, nesting),
        grown_(shader.info.unrolled_instructions)
   {
   }

   std::optional<Plan> plan(ConstructId loop)
   {
      const Construct::Unroll hint = shader_[loop].unroll;
      if (hint == Construct::Unroll::Never)
         return std::nullopt;
      const Body body = survey(loop);
      const UnrollLimits usual_limits{usual_repeats, shader_.options.target.limits.unroll_cost};
      const UnrollLimits limits =
         hint == Construct::Unroll::Always ? generous_limits : usual_limits;
      const auto trips = counter_.count(loop, limits.repeats);
      if (!trips)
         return std::nullopt;
      const uint64_t cost = uint64_t{std::max(trips->repeats, 1U) - 1} * body.cost;
      const uint64_t growth = uint64_t{trips->repeats} * body.size;
      if (cost > shader_.options.target.limits.driver_unroll_cost &&
          hint == Construct::Unroll::Default && !body.indexes_local_array)
         shader_[loop].unroll = Construct::Unroll::Never;
      if (cost > (body.indexes_local_array ? generous_limits : limits).cost ||
          grown_ + growth > max_growth)
         return std::nullopt;
      grown_ += growth;
      return Plan{loop, *trips};
   }

private:
   struct Body {
      uint32_t size = 0;
      uint32_t cost = 0;
      bool indexes_local_array = false;
   };

   /// Whether unrolling would bring the index closer to a constant: it is a counter of this loop,
   /// or is made from one, from constants and from the counters of the loops around it.
   bool follows_counter(Value index, ConstructId loop) const
   {
      bool uses_own = false;
      SmallVector<Value, 16> terms{index};
      for (size_t i = 0; i < terms.size(); ++i) {
         const Instr& term = shader_[terms[i]];
         if (term.is_constant())
            continue;
         const ConstructId around = term.block ? nesting_.loop(term.block) : ConstructId{};
         if (term.op == Op::phi && around && term.block == shader_[around].first)
            uses_own |= around == loop;
         else if (term.is_alu() && terms.size() < max_index_terms)
            terms.append(term.sources());
         else
            return false;
      }
      return uses_own;
   }

   Body survey(ConstructId loop) const
   {
      Body body;
      for (const BlockId block : nesting_.blocks(loop)) {
         body.size += 1 + shader_[block].phis.size() + shader_[block].instrs.size();
         for (const Value value : shader_[block].instrs) {
            const Instr& instr = shader_[value];
            body.cost += estimate_cost(shader_, instr).issue;
            body.indexes_local_array |= instr.op == Op::deref_array &&
                                        local_modes.has(instr.mode()) &&
                                        follows_counter(instr.source(1), loop);
         }
      }
      return body;
   }

   Shader& shader_;
   const Nesting& nesting_;
   TripCounter counter_;
   uint32_t& grown_;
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

} // namespace

bool unroll_innermost_loops(Shader& shader)
{
   if (is_straight_line(shader))
      return false;
   const Nesting nesting(shader);
   const std::vector<ConstructId> loops = innermost_loops(shader, nesting);
   if (loops.empty())
      return false;

   Planner planner(shader, nesting);
   std::vector<Plan> plans;
   BitSet chosen(shader.constructs.size());
   for (const ConstructId loop : loops) {
      if (const auto plan = planner.plan(loop)) {
         plans.push_back(*plan);
         chosen.insert(loop.index);
      }
   }
   if (plans.empty())
      return false;

   demote_loop_results(shader, nesting, chosen);
   Unroller unroller(shader);
   for (const Plan& plan : plans)
      unroller.unroll(plan, nesting.blocks(plan.loop));

   // A break whose condition is false in every copy is gone, and it may have been the only way to
   // the block after its construct.
   const std::vector<BlockId> order = blocks_of(shader, shader.entry_point);
   for (const BlockId block : std::span(order).subspan(1))
      prune_if_unreachable(shader, block);
   return true;
}

bool may_unroll_more(const Shader& shader)
{
   const auto ends_loop = [&](BlockId block) {
      return shader[block].exit.kind == Exit::Kind::Repeat;
   };
   return has_variables(shader, local_modes) || std::ranges::any_of(all_blocks(shader), ends_loop);
}

} // namespace halfpipe::nir
