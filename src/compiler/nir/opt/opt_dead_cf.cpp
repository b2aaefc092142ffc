// Simplifies control flow. Front ends wrap a scope around whatever a continue or a return might
// leave, and inlining and unrolling make conditions constant. This pass folds constant branches,
// removes scopes that nothing needs, and turns early exits into plain ifs:
//
//    scope {                           if (c) {
//       if (c) { A; break }               A
//       B                      ->      } else {
//    }                                    B
//                                      }
//
// An exit that cannot become an if is left as `if (c) break`, with the other arm moved after the
// if.

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/opt.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

bool remove_trivial_phis(Shader& shader, BlockId block)
{
   return std::erase_if(shader[block].phis, [&](Value phi) {
      const Value only = only_source(shader, phi);
      if (only)
         shader.replace(phi, only);
      return bool(only);
   });
}

/// Makes the if that `block` enters a scope around one arm, if its condition is known.
bool fold_branch(Shader& shader, BlockId block)
{
   Construct* branch = entered_if(shader, block);
   if (!branch)
      return false;
   const Instr& condition = shader[shader.resolve(branch->condition)];
   if (condition.block)
      return false;
   if (!condition.is_constant() || !condition.bits())
      std::swap(branch->first, branch->else_first);
   shader[branch->else_first].predecessors.clear();
   *branch = {.first = branch->first, .after = branch->after};
   return true;
}

bool fold_constants(Shader& shader)
{
   bool progress = false;
   for (const Function& function : shader.functions) {
      if (!function.first)
         continue;
      for (const BlockId block : blocks_from(shader, function.first)) {
         if (block != function.first)
            progress |= prune_if_unreachable(shader, block);
         progress |= remove_trivial_phis(shader, block);
         progress |= fold_branch(shader, block);
      }
   }
   return progress;
}

/// Appends `next` to `block`, which is its only predecessor.
void absorb(Shader& shader, BlockId block, BlockId next)
{
   remove_trivial_phis(shader, next);
   join_blocks(shader, block, next);
}

class ScopeRemover {
public:
   explicit ScopeRemover(Shader& shader)
      : shader_(shader), nesting_(shader), dissolved_(shader.constructs.size())
   {
   }

   bool run()
   {
      bool progress = false;
      for (const BlockId block : nesting_.order()) {
         while (const BlockId next = sure_successor(block)) {
            absorb(shader_, block, next);
            progress = true;
         }
      }
      return progress;
   }

private:
   /// The block that can be appended to `block`, if any.
   BlockId sure_successor(BlockId block)
   {
      const Exit exit = shader_[block].exit;
      if (exit.kind == Exit::Kind::Break && dissolved_[exit.construct])
         return shader_[exit.construct].after;
      if (exit.kind != Exit::Kind::Enter)
         return {};

      Construct& construct = shader_[exit.construct];
      if (construct.kind == Construct::Kind::Loop &&
          shader_[construct.first].predecessors.size() == 1)
         construct.kind = Construct::Kind::Scope;
      if (construct.kind != Construct::Kind::Scope || !can_dissolve(exit.construct))
         return {};
      dissolved_[exit.construct] = true;
      return construct.first;
   }

   bool can_dissolve(ConstructId scope)
   {
      const BlockId after = shader_[scope].after;
      const auto& exits = shader_[after].predecessors;
      const BlockId last = last_block(shader_, shader_[scope].first);
      if (exits.empty() || (exits.size() == 1 && exits[0] == last))
         return true;

      // The scope may end in an inner construct that nothing leaves. If that holds all the scope's
      // breaks, they can leave it instead.
      const ConstructId inner = nesting_.closed_by(last);
      if (shader_[last].exit.kind != Exit::Kind::Unreachable ||
          !std::ranges::all_of(exits, [&](BlockId exit) { return nesting_.contains(inner, exit); }))
         return false;
      for (const BlockId exit : exits)
         shader_[exit].exit.construct = inner;
      shader_[inner].after = after;
      return true;
   }

   Shader& shader_;
   const Nesting nesting_;
   IdVector<ConstructId, uint8_t> dissolved_;
};

/// For an if whose arms both end by breaking from the same outer construct. The arms now meet in
/// the block after the if, and that block breaks.
void merge_arms(Shader& shader, ConstructId branch, BlockId then_end, BlockId else_end)
{
   const Exit exit = shader[then_end].exit;
   const BlockId joint = shader[branch].after;
   const BlockId target = shader[exit.construct].after;
   Values from_else;
   for (const Value phi : shader[target].phis)
      from_else.push_back(phi_source(shader, phi, else_end));

   move_exit(shader, then_end, joint);
   set_exit(shader, then_end, {Exit::Kind::Break, branch});
   set_exit(shader, else_end, {Exit::Kind::Break, branch});
   for (uint32_t i = 0; i < from_else.size(); ++i) {
      const Value outer = shader[target].phis[i];
      Value& source = phi_source(shader, outer, joint);
      if (source == from_else[i])
         continue;
      const Value inner = add_phi(shader, joint, shader[outer].bit_size);
      shader.set_sources(inner, std::array{source, from_else[i]});
      shader[inner].flags = shader[outer].flags;
      shader[inner].position = shader[outer].position;
      source = inner;
   }
}

/// Moves the only arm that reaches the block after an if out of the if.
bool unnest_arm(Shader& shader, ConstructId id, BlockId& arm, BlockId arm_end)
{
   if (arm == arm_end && shader[arm].instrs.empty())
      return false;
   const BlockId rest = arm;
   absorb(shader, arm_end, shader[id].after);
   arm = shader[id].after;
   shader[arm].predecessors = std::exchange(shader[rest].predecessors, {arm});
   shader[arm].exit = {Exit::Kind::Break, id};
   shader[id].after = rest;
   return true;
}

bool can_merge_arms(const Shader& shader, Exit exit)
{
   return exit.kind == Exit::Kind::Break &&
          shader[shader[exit.construct].after].predecessors.size() <=
             shader.options.target.limits.merged_exits;
}

bool simplify_if(Shader& shader, ConstructId id)
{
   Construct& branch = shader[id];
   const BlockId after = branch.after;
   const auto& exits = shader[after].predecessors;
   if (exits.size() > 1)
      return false;
   BlockId then_end = last_block(shader, branch.first);
   BlockId else_end = last_block(shader, branch.else_first);

   if (!exits.empty()) {
      const bool then_stays = exits[0] == then_end;
      if (!then_stays && exits[0] != else_end)
         return false;
      BlockId& staying_end = then_stays ? then_end : else_end;
      const Exit early = shader[then_stays ? else_end : then_end].exit;
      if (!can_merge_arms(shader, early) || shader[last_block(shader, after)].exit != early)
         return unnest_arm(shader, id, then_stays ? branch.first : branch.else_first, staying_end);
      absorb(shader, staying_end, after);
      staying_end = last_block(shader, staying_end);
   } else if (!can_merge_arms(shader, shader[then_end].exit) ||
              shader[then_end].exit != shader[else_end].exit) {
      return false;
   }
   merge_arms(shader, id, then_end, else_end);
   return true;
}

/// Backwards, so that what follows an if and what it holds are already simplified.
bool simplify_ifs(Shader& shader)
{
   std::vector<ConstructId> ifs;
   for (const BlockId block : all_blocks(shader)) {
      if (entered_if(shader, block))
         ifs.push_back(shader[block].exit.construct);
   }
   bool progress = false;
   for (; !ifs.empty(); ifs.pop_back())
      progress |= simplify_if(shader, ifs.back());
   return progress;
}

} // namespace

bool opt_dead_cf(Shader& shader)
{
   if (is_straight_line(shader))
      return false;
   bool progress = fold_constants(shader);
   progress |= ScopeRemover(shader).run();
   if (simplify_ifs(shader)) {
      ScopeRemover(shader).run();
      progress = true;
   }
   shader.apply_replacements();
   return progress;
}

} // namespace halfpipe::nir
