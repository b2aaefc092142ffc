#include "analysis/precision/examination.h"

#include <unordered_map>

namespace halfpipe::precision {
namespace {

/// If more of the picture than this is wrong, it is not a matter of a few edges.
constexpr double max_share_on_edges = 0.02;

uint64_t key_of(uint32_t launch, Pixel pixel)
{
   return uint64_t{launch} << 40 | uint64_t(pixel.y & 0xfffff) << 20 | (pixel.x & 0xfffff);
}

} // namespace

Examination::Examination(const Specimen& specimen, Recording& recording, const Model& model,
                         Tasks tasks)
   : specimen(specimen), recording(recording), replayer(specimen, recording, model),
     whole(run_wide(std::move(tasks))), yardstick(whole.wide)
{
}

Excerpt Examination::run_wide(Tasks tasks)
{
   Excerpt excerpt = {std::move(tasks)};
   excerpt.wide = replayer.run_wide(excerpt.tasks);
   excerpt.counted.assign(excerpt.wide.entries.size(), true);
   return excerpt;
}

Excerpt Examination::excerpt(std::span<const Invocation> invocations)
{
   Tasks tasks;
   for (const Invocation& invocation : invocations) {
      if (tasks.empty() || tasks.back() != invocation.task)
         tasks.push_back(invocation.task);
   }
   Excerpt excerpt = run_wide(std::move(tasks));
   for (size_t i = 0; i < excerpt.counted.size(); ++i)
      excerpt.counted[i] =
         std::ranges::binary_search(invocations, excerpt.wide.entries[i].invocation);
   return excerpt;
}

std::vector<float> Examination::errors(const Excerpt& excerpt, const Outcome& narrow) const
{
   std::vector<float> sizes(excerpt.counted.size());
   for (size_t i = 0; i < sizes.size(); ++i)
      sizes[i] = excerpt.counted[i] ? yardstick.measure(excerpt.wide, narrow, i).size : 0;
   return sizes;
}

std::vector<float> Examination::errors(const Excerpt& excerpt, const Policy& policy)
{
   return errors(excerpt, replayer.run(excerpt.tasks, policy));
}

Examination::Damage Examination::damage(Replayer& other) const
{
   const Outcome narrow = other.run(whole.tasks, other.policy_of(Treatment::Narrow));
   const std::vector<float> sizes = errors(whole, narrow);
   std::vector<size_t> wrong;
   for (size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] > 1)
         wrong.push_back(i);
   }

   Damage damage;
   for (const size_t i : without_moved_edges(wrong, narrow)) {
      damage.wrong.push_back(narrow.entries[i].invocation);
      damage.harm += sizes[i];
   }
   damage.on_edges = wrong.size() - damage.wrong.size();
   return damage;
}

/// Any rounding moves a step, a discard or a nearest sample across some pixel's centre. Such a
/// pixel takes the colour that its neighbour has in 32 bits, and nobody can tell which picture is
/// right.
std::vector<size_t> Examination::without_moved_edges(std::vector<size_t> wrong,
                                                     const Outcome& narrow) const
{
   const std::vector<Outcome::Entry>& entries = whole.wide.entries;
   if (wrong.empty() || wrong.size() > max_share_on_edges * entries.size())
      return wrong;
   std::unordered_map<uint64_t, size_t> fragments;
   for (size_t i = 0; i < entries.size(); ++i) {
      const Invocation& at = entries[i].invocation;
      if (at.task.kind == Task::Kind::Quad)
         fragments[key_of(at.task.launch, pixel_of(recording, at))] = i;
   }

   std::erase_if(wrong, [&](size_t i) {
      const Invocation& at = entries[i].invocation;
      if (at.task.kind != Task::Kind::Quad)
         return false;
      const auto [x, y] = pixel_of(recording, at);
      for (int32_t n = 0; n < 9; ++n) {
         const auto other = fragments.find(key_of(at.task.launch, {x + n % 3 - 1, y + n / 3 - 1}));
         if (other != fragments.end() && entries[other->second].end == narrow.entries[i].end &&
             yardstick.measure(whole.wide.results_of(other->second), narrow.results_of(i)).size <=
                1)
            return true;
      }
      return false;
   });
   return wrong;
}

} // namespace halfpipe::precision
