#include "tools/common/pass_times.h"

#include "util/format.h"

#include <algorithm>
#include <chrono>

namespace halfpipe::tools {

using pipeline::PassTime;

template <typename Step>
auto PassTimes::timed(std::string_view name, const Step& step)
{
   if (!enabled_)
      return step();
   const auto start = std::chrono::steady_clock::now();
   auto result = step();
   add(name, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
   return result;
}

CompiledPipeline PassTimes::compile(const inputs::PipelineInput& input, const Options& options)
{
   const inputs::LoadedPipeline loaded = timed("(to SPIR-V, and layout)", input.load);
   pipeline::Unit unit = timed("(read)", [&] { return loaded.read(options); });
   pipeline::run_passes(unit, {.times = enabled_ ? &times_ : nullptr});
   return timed("(backend)", [&] { return pipeline::generate_code(unit); });
}

void PassTimes::add(std::string_view step, double seconds)
{
   const auto found = std::ranges::find(times_, step, &PassTime::pass);
   (found != times_.end() ? *found : times_.emplace_back(PassTime{step})).seconds += seconds;
}

void PassTimes::add(const PassTimes& other)
{
   for (const PassTime& time : other.times_)
      add(time.pass, time.seconds);
}

std::string PassTimes::table() const
{
   std::vector<PassTime> sorted = times_;
   std::ranges::stable_sort(sorted, std::greater(), &PassTime::seconds);
   double total = 0;
   for (const PassTime& time : sorted)
      total += time.seconds;

   std::string text;
   for (const PassTime& time : sorted)
      text += fmt::format("{:10.3f} ms {:5.1f}%  {}\n", 1e3 * time.seconds,
                          100 * time.seconds / total, time.pass);
   return text + fmt::format("{:10.3f} ms in all\n", 1e3 * total);
}

} // namespace halfpipe::tools
