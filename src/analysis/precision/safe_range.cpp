#include "analysis/precision/safe_range.h"

#include "analysis/precision/uniforms.h"

#include <cmath>

namespace halfpipe::precision {
namespace {

constexpr size_t max_tasks = 1024;
constexpr unsigned linear_steps = 16;
constexpr unsigned octaves = 24;
constexpr unsigned refinements = 10;

/// Evenly spread, and by octaves toward zero. Round numbers are shunned, as halves hold them
/// exactly.
std::vector<double> values_to_try(const Settings::Range& range)
{
   constexpr double off_centre = 0.4871;
   std::vector<double> values = {range.low, range.high};
   for (unsigned i = 0; i < linear_steps; ++i)
      values.push_back(std::lerp(range.low, range.high, (i + off_centre) / linear_steps));
   for (unsigned i = 0; i < octaves; ++i) {
      for (const double end : {range.low, range.high})
         values.push_back(std::ldexp(end * off_centre, -static_cast<int>(i)));
   }
   std::erase_if(values, [&](double value) { return value < range.low || value > range.high; });
   std::ranges::sort(values);
   values.erase(std::unique(values.begin(), values.end()), values.end());
   return values;
}

/// Stretches of work from all over. Within one, pixels have the neighbours that tell an edge.
Tasks sample_of(const Tasks& all)
{
   Tasks some;
   const size_t step = all.size() / max_tasks | 1;
   for (size_t i = 0; i < all.size(); ++i) {
      if (i / device::max_batch_quads % step == 0)
         some.push_back(all[i]);
   }
   return some;
}

class Sweep {
public:
   Sweep(Session& session, std::string name) : session_(session), name_(std::move(name)) {}

   /// The sum of all visible errors.
   double harm(double value)
   {
      double total = 0;
      for (size_t i = 0; i < session_.recordings.size(); ++i) {
         Recording& recording = session_.recordings[i];
         std::vector<Uniform> uniforms = list_uniforms(recording.specimen.unit);
         std::erase_if(uniforms, std::mem_fn(&Uniform::is_in_storage));
         for (RecordedLaunch& launch : recording.launches)
            set_uniforms(uniforms, {name_, {value}}, launch.bindings);
         Examination exam(recording.specimen, recording, session_.model,
                          sample_of(session_.examinations[i].whole.tasks));
         total += exam.damage().harm;
      }
      return total;
   }

   /// The value nearest to `bad` that still proves safe.
   double border(double good, double bad)
   {
      for (unsigned i = 0; i < refinements; ++i) {
         const double middle = (good + bad) / 2;
         (harm(middle) > 0 ? bad : good) = middle;
      }
      return good;
   }

private:
   Session& session_;
   std::string name_;
};

} // namespace

SafeRange find_safe_range(Session& session, const Settings::Range& range)
{
   Sweep sweep(session, range.name);
   const std::vector<double> values = values_to_try(range);
   std::vector<double> harms;
   harms.reserve(values.size());
   for (const double value : values)
      harms.push_back(sweep.harm(value));

   SafeRange result = {.asked = range, .worst = range.high};
   if (const auto worst = std::ranges::max_element(harms); *worst > 0)
      result.worst = values[worst - harms.begin()];

   size_t first = 0;
   size_t count = 0;
   for (size_t start = 0, i = 0; i < values.size(); ++i) {
      if (harms[i] > 0)
         start = i + 1;
      else if (i + 1 - start > count)
         std::tie(first, count) = std::pair(start, i + 1 - start);
   }
   if (const size_t end = first + count; count) {
      result.safe = {first ? sweep.border(values[first], values[first - 1]) : range.low,
                     end < values.size() ? sweep.border(values[end - 1], values[end]) : range.high};
   }
   return result;
}

} // namespace halfpipe::precision
