#include "analysis/precision/safe_range.h"

#include "analysis/precision/uniforms.h"

#include <cmath>

namespace halfpipe::precision {
namespace {

constexpr size_t max_tasks = 1024;
constexpr unsigned linear_steps = 16;
constexpr unsigned octaves = 24;
constexpr unsigned refinements = 10;

/// Some values are evenly spaced. Others halve toward zero, since the spacing of halves doubles
/// with each power of two. Round numbers are avoided, because a half holds them exactly.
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

/// About `max_tasks` tasks, evenly spread. They are taken in runs, since a pixel needs its
/// neighbours to be recognised as lying on an edge.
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
   Sweep(RecordedWorkload& recorded, std::string name) : recorded_(recorded), name_(std::move(name))
   {
   }

   /// The sum of all visible errors.
   double total_error(double value)
   {
      double total = 0;
      for (size_t i = 0; i < recorded_.recordings.size(); ++i) {
         Recording& recording = recorded_.recordings[i];
         std::vector<Uniform> uniforms = list_uniforms(recording.instrumented.unit);
         std::erase_if(uniforms, std::mem_fn(&Uniform::is_in_storage));
         for (RecordedLaunch& launch : recording.launches)
            set_uniforms(uniforms, {name_, {value}}, launch.bindings);
         Comparison comparison(recording.instrumented, recording, recorded_.model,
                               sample_of(recorded_.comparisons[i].all.tasks));
         total += comparison.visible_errors().total_error;
      }
      return total;
   }

   /// Bisects between a safe value and an unsafe one. Returns the last that proved safe.
   double find_boundary(double good, double bad)
   {
      for (unsigned i = 0; i < refinements; ++i) {
         const double middle = (good + bad) / 2;
         (total_error(middle) > 0 ? bad : good) = middle;
      }
      return good;
   }

private:
   RecordedWorkload& recorded_;
   std::string name_;
};

} // namespace

SafeRange find_safe_range(RecordedWorkload& recorded, const Settings::Range& range)
{
   Sweep sweep(recorded, range.name);
   const std::vector<double> values = values_to_try(range);
   std::vector<double> errors;
   errors.reserve(values.size());
   for (const double value : values)
      errors.push_back(sweep.total_error(value));

   SafeRange result = {.asked = range, .worst = range.high};
   if (const auto worst = std::ranges::max_element(errors); *worst > 0)
      result.worst = values[worst - errors.begin()];

   size_t first = 0;
   size_t count = 0;
   for (size_t start = 0, i = 0; i < values.size(); ++i) {
      if (errors[i] > 0)
         start = i + 1;
      else if (i + 1 - start > count)
         std::tie(first, count) = std::pair(start, i + 1 - start);
   }
   if (const size_t end = first + count; count) {
      result.safe = {first ? sweep.find_boundary(values[first], values[first - 1]) : range.low,
                     end < values.size() ? sweep.find_boundary(values[end - 1], values[end])
                                         : range.high};
   }
   return result;
}

} // namespace halfpipe::precision
