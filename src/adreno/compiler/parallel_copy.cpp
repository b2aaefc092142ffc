#include "adreno/compiler/parallel_copy.h"

#include <algorithm>
#include <cassert>
#include <queue>
#include <utility>

namespace halfpipe::adreno {
namespace {

constexpr uint32_t none = UINT32_MAX;

/// For each copy, the one that overwrites its source, and so must wait for it.
std::vector<uint32_t> find_overwriters(std::span<const ParallelCopy> copies)
{
   std::vector<std::pair<uint64_t, uint32_t>> writers;
   writers.reserve(copies.size());
   for (const ParallelCopy& copy : copies)
      writers.emplace_back(copy.to, writers.size());
   std::ranges::sort(writers);
   assert(std::ranges::adjacent_find(writers, {}, &std::pair<uint64_t, uint32_t>::first) ==
          writers.end());

   std::vector<uint32_t> overwriters;
   overwriters.reserve(copies.size());
   for (const ParallelCopy& copy : copies) {
      const auto found = std::ranges::lower_bound(writers, std::pair(copy.from, 0U));
      overwriters.push_back(found != writers.end() && found->first == copy.from ? found->second
                                                                                : none);
   }
   return overwriters;
}

} // namespace

std::vector<CopyStep> sequence_copies(std::span<const ParallelCopy> copies)
{
   std::vector<uint32_t> overwriters = find_overwriters(copies);
   // For each copy, how many others have yet to read its destination.
   std::vector<uint32_t> readers(copies.size());
   for (const uint32_t overwriter : overwriters) {
      if (overwriter != none)
         ++readers[overwriter];
   }
   std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> ready;
   for (uint32_t copy = 0; copy < copies.size(); ++copy) {
      if (!readers[copy])
         ready.push(copy);
   }

   std::vector<CopyStep> steps;
   const auto take = [&](CopyStep step) {
      steps.push_back(step);
      const uint32_t overwriter = std::exchange(overwriters[step.copy], none);
      if (overwriter != none && --readers[overwriter] == 0)
         ready.push(overwriter);
   };
   for (uint32_t blocked = 0;;) {
      while (!ready.empty()) {
         const uint32_t copy = ready.top();
         ready.pop();
         take({copy});
      }
      // All that is left is cycles.
      while (blocked < copies.size() && !readers[blocked])
         ++blocked;
      if (blocked == copies.size())
         return steps;
      uint32_t reader = blocked;
      while (overwriters[reader] != blocked)
         reader = overwriters[reader];
      take({reader, true});
   }
}

} // namespace halfpipe::adreno
