// When fibers part, those bound for the later address wait there. So do those whose jump would pass
// a place where others wait. Every such place needs (jp), and the hardware has a stack of them.

#include "adreno/compiler/code.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

/// Fibers may be waiting at line `place` while the wave runs any line from `since` up to it.
struct Wait {
   uint32_t place = 0;
   uint32_t since = 0;
};

/// Follows the code once. Returns the deepest stack, and whether a loop showed that some wait
/// begins earlier than was known.
std::pair<uint32_t, bool> sweep(Code& code, std::vector<Wait>& known)
{
   std::ranges::sort(known, {}, &Wait::since);
   const std::vector<Wait> coming = std::exchange(known, {});
   auto next = coming.begin();
   std::vector<Wait> open; // The nearest place last.
   size_t deepest = 0;
   bool changed = false;
   const auto wait_at = [&](Wait wait) {
      code.lines[wait.place].code.jp = true;
      const auto at = std::ranges::lower_bound(open, wait.place, std::greater(), &Wait::place);
      if (at == open.end() || at->place != wait.place)
         open.insert(at, wait);
      deepest = std::max(deepest, open.size());
   };

   for (uint32_t here = 0; here < code.lines.size(); ++here) {
      if (!open.empty() && open.back().place == here) {
         known.push_back(open.back());
         open.pop_back();
      }
      for (; next != coming.end() && next->since == here; ++next)
         wait_at(*next);
      const Line& line = code.lines[here];
      if (!line.target)
         continue;
      const uint32_t target = code.labels[line.target];
      if (line.divergent || (!open.empty() && open.back().place < target))
         wait_at({std::max(target, here + 1), here});
      for (Wait& wait : std::span(open).first(target <= here ? open.size() : 0)) {
         changed |= target < wait.since;
         wait.since = std::min(wait.since, target);
      }
   }
   return {deepest, changed};
}

} // namespace

uint32_t mark_rejoins(Code& code)
{
   std::vector<Wait> known;
   for (;;) {
      if (const auto [deepest, changed] = sweep(code, known); !changed)
         return deepest;
   }
}

} // namespace halfpipe::adreno
