// Marks the *reconvergence points*: the lines at which invocations that have diverged may wait for
// the rest of their wave. The hardware needs (jp) on each of them.
//
// When a branch diverges, the wave runs the side with the lower address first. The invocations on
// the other side wait at their destination. An invocation also waits at its target if it jumps over
// a line where others are waiting, because the wave must run those first:
//
//          br !p0.x, else         diverges: some invocations wait at `else`
//          ...
//          jump done              passes over `else`: these wait at `done`
//    else: (jp) ...
//    done: (jp) ...
//
// Each line with waiting invocations takes an entry of the *branch stack*. This example needs two.

#include "adreno/compiler/assembly.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::adreno {
namespace {

/// Invocations may be waiting at `line` while the wave runs any line from `since` up to it.
struct Wait {
   uint32_t line = 0;
   uint32_t since = 0;
};

/// Walks the code once, and updates `known`. Returns the deepest stack, and whether to sweep again.
std::pair<uint32_t, bool> sweep(Assembly& assembly, std::vector<Wait>& known)
{
   std::ranges::sort(known, {}, &Wait::since);
   const std::vector<Wait> coming = std::exchange(known, {});
   auto next = coming.begin();
   std::vector<Wait> open; // The branch stack, with the nearest line last.
   size_t deepest = 0;
   bool changed = false;
   const auto add_wait = [&](Wait wait) {
      assembly.lines[wait.line].code.jp = true;
      const auto at = std::ranges::lower_bound(open, wait.line, std::greater(), &Wait::line);
      if (at == open.end() || at->line != wait.line)
         open.insert(at, wait);
      deepest = std::max(deepest, open.size());
   };

   for (uint32_t here = 0; here < assembly.lines.size(); ++here) {
      if (!open.empty() && open.back().line == here) {
         known.push_back(open.back());
         open.pop_back();
      }
      for (; next != coming.end() && next->since == here; ++next)
         add_wait(*next);
      const AsmLine& line = assembly.lines[here];
      if (!line.target)
         continue;
      const uint32_t target = assembly.labels[line.target];
      if (line.divergent || (!open.empty() && open.back().line < target))
         add_wait({std::max(target, here + 1), here});
      // Invocations that wait beyond a loop keep waiting through all of its next iteration.
      for (Wait& wait : std::span(open).first(target <= here ? open.size() : 0)) {
         changed |= target < wait.since;
         wait.since = std::min(wait.since, target);
      }
   }
   assert(open.empty());
   return {deepest, changed};
}

} // namespace

uint32_t mark_reconvergence(Assembly& assembly)
{
   std::vector<Wait> known;
   for (;;) {
      if (const auto [deepest, changed] = sweep(assembly, known); !changed)
         return deepest;
   }
}

} // namespace halfpipe::adreno
