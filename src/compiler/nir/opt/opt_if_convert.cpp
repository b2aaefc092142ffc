// Replaces short branches by selects. A branch waits for its condition and limits the scheduler to
// one side of it, and a divergent wave runs both arms anyway.
//
//    if (c) {                          x = fmul a, b
//       x = fmul a, b          ->      p = bcsel c, x, a
//    }
//    p = phi(x, a)
//
// This is right if every instruction in the construct is safe to speculate. A kill is allowed too,
// and becomes a conditional kill. So are breaks that stay inside the construct, which lets a small
// function with early returns become straight code.

#include "compiler/nir/analysis/cost.h"
#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/memory_access.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/rules/uniform_values.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

/// How much work may be speculated to save a branch, as a multiple of that branch's cost. Under a
/// uniform condition a wave runs half of the blocks on average, so flattening pays up to twice the
/// cost. Under any other condition, a wave often runs them all anyway.
constexpr unsigned uniform_allowance = 2;
constexpr unsigned varying_allowance = 5;
constexpr unsigned max_blocks = 64;

class IfConverter {
public:
   explicit IfConverter(Shader& shader)
      : shader_(shader), nesting_(shader), uniform_(shader), b_(shader, Builder::Style::Verbatim),
        outcomes_(shader.blocks.size())
   {
   }

   bool run()
   {
      // A construct is tried at the block after it, so the constructs inside it have been tried
      // first.
      bool progress = false;
      for (const BlockId block : nesting_.order()) {
         const ConstructId closed = nesting_.closed_by(block);
         if (closed && !shader_[block].predecessors.empty() && find_region(closed) &&
             is_cheap(closed)) {
            flatten(closed);
            progress = true;
         }
      }
      shader_.apply_replacements();
      return progress;
   }

private:
   /// Lists the block before a construct and those in it, unless there are many, or loops, or
   /// breaks that go further.
   bool find_region(ConstructId outer)
   {
      region_.clear();
      SmallVector<BlockId, 16> pending{shader_[shader_[outer].first].predecessors[0]};
      while (!pending.empty()) {
         const BlockId block = pending.back();
         pending.pop_back();
         const auto [kind, id] = shader_[block].exit;
         if (kind == Exit::Kind::Unreachable)
            continue;
         const Construct& construct = shader_[id];
         if (construct.kind == Construct::Kind::Loop || region_.size() == max_blocks ||
             (id != outer && !nesting_.contains(outer, construct.after)))
            return false;
         region_.push_back(block);
         if (kind != Exit::Kind::Enter)
            continue;
         if (id != outer)
            pending.push_back(construct.after);
         if (construct.else_first)
            pending.push_back(construct.else_first);
         pending.push_back(construct.first);
      }
      return true;
   }

   /// Counts the phis whose selects would be extra work. A phi with a uniform source does not
   /// count, since it would need a move for that source anyway.
   unsigned count_added_selects(ConstructId outer)
   {
      return std::ranges::count_if(shader_[shader_[outer].after].phis, [&](Value phi) {
         return std::ranges::none_of(shader_[phi].sources(),
                                     [&](Value source) { return uniform_.contains(source); });
      });
   }

   bool is_cheap(ConstructId outer)
   {
      unsigned allowance = 0;
      for (const BlockId block : region_) {
         if (const Construct* branch = entered_if(shader_, block))
            allowance +=
               uniform_.contains(branch->condition) ? uniform_allowance : varying_allowance;
      }
      const unsigned branch_cost = shader_.options.target.costs.branch.total();
      allowance = branch_cost * std::min(allowance, varying_allowance + uniform_allowance);

      // The first block of a scope runs anyway.
      const unsigned unconditional = shader_[outer].kind == Construct::Kind::Scope ? 2 : 1;
      unsigned total = 0;
      for (const BlockId block : std::span(region_).subspan(unconditional)) {
         shader_.spend(shader_[block].instrs.size());
         for (const Value value : shader_[block].instrs) {
            const Instr& instr = shader_[value];
            if (!can_speculate(shader_, instr) && !instr.is(Trait::Kills))
               return false;
            const unsigned cost = estimate_cost(shader_, instr).issue;
            total += cost && !uniform_.contains(value) ? cost : 0;
            if (total > allowance)
               return false;
         }
      }
      return count_added_selects(outer) <= branch_cost;
   }

   void flatten(ConstructId outer)
   {
      b_.move_to(region_[0]);
      for (uint32_t i = 1; i < region_.size(); ++i) {
         select_phis(region_[i], i);
         shader_.spend(shader_[region_[i]].instrs.size());
         for (const Value value : std::exchange(shader_[region_[i]].instrs, {})) {
            if (shader_[value].is(Trait::Kills))
               guard(shader_[value], i);
            b_.keep(value);
         }
      }
      select_phis(shader_[outer].after, region_.size());
      join_blocks(shader_, region_[0], shader_[outer].after);
   }

   void select_phis(BlockId block, uint32_t position)
   {
      for (const Value phi : shader_[block].phis) {
         b_.flags = shader_[phi].flags;
         b_.position = shader_[phi].position;
         const auto source_from = [&](BlockId from) { return phi_source(shader_, phi, from); };
         shader_.replace(phi,
                         decide(block, position, b_.undef(shader_[phi].bit_size), source_from));
      }
   }

   void guard(Instr& kill, uint32_t position)
   {
      b_.flags = {};
      b_.position = kill.position;
      kill.source(0) = decide(region_[position], position, b_.imm_bool(false),
                              [&](BlockId) { return kill.source(0); });
   }

   /// A tree of selects that follows the branches from the start of the region. It gives
   /// `on_edge(from)` for a path that reaches `goal`, and `otherwise` for one that passes it by.
   template <typename OnEdge>
   Value decide(BlockId goal, uint32_t position, Value otherwise, OnEdge on_edge)
   {
      for (const BlockId block : region_)
         outcomes_[block] = {};
      for (uint32_t i = position; i-- > 0;) {
         Values outcomes;
         for (const BlockId next : successors(shader_, region_[i]))
            outcomes.push_back(next == goal      ? on_edge(region_[i])
                               : outcomes_[next] ? outcomes_[next]
                                                 : otherwise);
         const Construct* branch = entered_if(shader_, region_[i]);
         outcomes_[region_[i]] =
            branch ? select(branch->condition, outcomes[0], outcomes[1]) : outcomes[0];
      }
      return std::exchange(outcomes_[region_[0]], {});
   }

   Value select(Value condition, Value if_true, Value if_false)
   {
      if (shader_[if_true].op == Op::undef)
         return if_false;
      if (shader_[if_false].op == Op::undef || if_true == if_false)
         return if_true;
      return b_.bcsel(condition, if_true, if_false);
   }

   Shader& shader_;
   const Nesting nesting_;
   rules::UniformValues uniform_;
   Builder b_;
   SmallVector<BlockId, max_blocks> region_; ///< In program order.
   IdVector<BlockId, Value> outcomes_;
};

} // namespace

bool opt_if_convert(Shader& shader)
{
   return !is_straight_line(shader) && IfConverter(shader).run();
}

} // namespace halfpipe::nir
