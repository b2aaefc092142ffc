// A return from a nested if leaves a scope, while the other paths first meet in an empty block. If
// they all leave the scope directly, each if has arms that end alike, and needs no break at all.
//
//    scope {                              scope {
//       if (a) {                             if (a) {
//          if (b) break scope                   if (b) break scope
//          A                       ->           A; break scope
//       }                                    } else { break scope }
//    }                                    }
//
// Nothing runs between the two meeting points, so no invocation can tell that one has gone.

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/opt.h"

#include <algorithm>
#include <ranges>

namespace halfpipe::nir {
namespace {

/// The target has other predecessors, so only its phis can use the phis of `empty`.
void bypass(Shader& shader, BlockId empty)
{
   const Exit onward = shader[empty].exit;
   const BlockId target = shader[onward.construct].after;
   const auto predecessors = shader[empty].predecessors;
   for (const BlockId from : predecessors) {
      shader.spend(shader[target].phis.size());
      Values sources;
      for (const Value phi : shader[target].phis) {
         const Value source = phi_source(shader, phi, empty);
         sources.push_back(shader[source].block == empty ? phi_source(shader, source, from)
                                                         : source);
      }
      set_exit(shader, from, onward);
      for (uint32_t i = 0; i < sources.size(); ++i)
         phi_source(shader, shader[target].phis[i], from) = sources[i];
   }
   prune_if_unreachable(shader, empty);
}

bool pays_to_bypass(Shader& shader, const Nesting& nesting, BlockId block)
{
   const ConstructId branch = nesting.closed_by(block);
   const auto [kind, target] = shader[block].exit;
   if (!branch || shader[branch].kind != Construct::Kind::If || !shader[block].instrs.empty() ||
       kind != Exit::Kind::Break || shader[target].kind == Construct::Kind::Loop)
      return false;
   const auto& exits = shader[shader[target].after].predecessors;
   shader.spend(exits.size());
   return std::ranges::any_of(exits, [&](BlockId exit) { return nesting.contains(branch, exit); });
}

} // namespace

bool opt_thread_breaks(Shader& shader)
{
   if (is_straight_line(shader))
      return false;
   const Nesting nesting(shader);
   bool progress = false;
   // Backwards, so that an outer if comes before those inside it.
   for (const BlockId block : std::views::reverse(nesting.order())) {
      if (pays_to_bypass(shader, nesting, block)) {
         bypass(shader, block);
         progress = true;
      }
   }
   return progress;
}

} // namespace halfpipe::nir
