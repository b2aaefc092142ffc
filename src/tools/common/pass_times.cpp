#include "tools/common/pass_times.h"

#include "pipeline/timing.h"
#include "util/format.h"

#include <algorithm>

namespace halfpipe::tools {

using pipeline::PassTime;

CompiledPipeline PassTimes::compile(const inputs::PipelineInput& input, const Options& options)
{
   std::vector<PassTime>* times = enabled_ ? &times_ : nullptr;
   const inputs::LoadedPipeline loaded =
      pipeline::timed(times, "(to SPIR-V, and layout)", input.load);
   pipeline::Unit unit = pipeline::timed(times, "(read)", [&] { return loaded.read(options); });
   pipeline::run_passes(unit, {.times = times});
   return pipeline::generate_code(unit, times);
}

void PassTimes::add(const PassTimes& other)
{
   for (const PassTime& time : other.times_)
      pipeline::add_time(times_, time.pass, time.seconds);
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
