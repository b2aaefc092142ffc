#include "analysis/precision/outcome.h"

#include <algorithm>
#include <cmath>

namespace halfpipe::precision {
namespace {

constexpr double visible_share = 2.0 / 255;
constexpr double visible_pixels = 1;
constexpr double visible_depth = 1.0 / 1024;

} // namespace

std::span<const Result> Outcome::results_of(size_t entry) const
{
   const size_t end = entry + 1 < entries.size() ? entries[entry + 1].first_result : results.size();
   return std::span(results).first(end).subspan(entries[entry].first_result);
}

Yardstick::Yardstick(const Outcome& wide)
{
   std::vector<uint32_t> counts;
   for (const Result& result : wide.results) {
      if (result.site == Result::no_site || !std::isfinite(result.value))
         continue;
      counts.resize(std::max<size_t>(counts.size(), result.site + 1));
      typical_.resize(counts.size());
      double& mean = typical_[result.site];
      mean += (std::fabs(result.value) - mean) / ++counts[result.site];
   }
}

double Yardstick::scale_of(const Result& wide) const
{
   return std::max(std::fabs(wide.value), wide.site < typical_.size() ? typical_[wide.site] : 0);
}

float Yardstick::distance(const Result& wide, double narrow) const
{
   // What is broken in 32 bits is not the fault of 16.
   if (wide.value == narrow || !std::isfinite(wide.value))
      return 0;
   double visible = 0;
   switch (wide.kind) {
   case Result::Kind::Colour: visible = visible_share * std::max(1.0, std::fabs(wide.value)); break;
   case Result::Kind::Pixels: visible = visible_pixels; break;
   case Result::Kind::Depth: visible = visible_depth; break;
   case Result::Kind::Number: visible = visible_share * scale_of(wide); break;
   case Result::Kind::Integer: {
      // Any difference shows, but a large one is the graver.
      const double share = std::fabs(wide.value - narrow) / std::max(scale_of(wide), 1.0);
      return std::clamp<double>(share / visible_share, 2, worst);
   }
   }
   return static_cast<float>(std::fmin(std::fabs(wide.value - narrow) / visible, worst));
}

Yardstick::Difference Yardstick::measure(std::span<const Result> wide,
                                         std::span<const Result> narrow) const
{
   if (!std::ranges::equal(wide, narrow, {}, &Result::place, &Result::place))
      return {worst};
   Difference largest;
   for (size_t i = 0; i < wide.size(); ++i) {
      if (const float size = distance(wide[i], narrow[i].value); size > largest.size)
         largest = {size, &wide[i], &narrow[i]};
   }
   return largest;
}

Yardstick::Difference Yardstick::measure(const Outcome& wide, const Outcome& narrow,
                                         size_t entry) const
{
   if (wide.entries[entry].end != narrow.entries[entry].end)
      return {worst};
   return measure(wide.results_of(entry), narrow.results_of(entry));
}

} // namespace halfpipe::precision
