#include "execution/verify/error_bound.h"

#include "execution/device/fault.h"
#include "util/half.h"

#include <cmath>

namespace halfpipe::verify {
namespace {

/// Where a real error causes a jump, a noisy run causes it about one time in three. So many runs
/// all miss it less than once in 10^11.
constexpr unsigned max_runs = 64;
constexpr double margin = 2;

/// Infinite unless both are finite floats.
double distance(const Difference& difference)
{
   const auto [place, expected, got, reading] = difference;
   if (got.undefined || reading == Reading::Integer)
      return INFINITY;
   const double gap = reading == Reading::Half
                         ? double{half_to_float(got.bits)} - half_to_float(expected.bits)
                         : double{got.as_float()} - expected.as_float();
   return std::isfinite(gap) ? std::fabs(gap) : INFINITY;
}

} // namespace

ErrorBound::ErrorBound(NoisySource& source, const Trial& expected, unsigned seed, Varyings varyings)
   : source_(source), expected_(expected), seed_(seed), varyings_(varyings)
{
}

std::optional<std::string> ErrorBound::first_excess(device::Engine& engine)
{
   std::vector<Difference> found;
   try {
      found = differences(expected_, Trial(expected_.declarations, seed_, engine), varyings_);
   } catch (const device::Fault& fault) {
      // Rounding may have led it down a path that the source does not take.
      while (add_noisy_run()) {
         if (source_.has_unstable_outputs())
            throw;
      }
      return fault.what();
   }

   do {
      std::erase_if(found, [&](const Difference& difference) { return allows(difference); });
   } while (!found.empty() && add_noisy_run());
   if (found.empty())
      return std::nullopt;
   return describe(found[0], expected_);
}

/// Returns false once all have been made.
bool ErrorBound::add_noisy_run()
{
   if (runs_ == max_runs)
      return false;
   if (runs_ == 0)
      source_.record(expected_.declarations, seed_);
   for (const Difference& difference : source_.run(runs_++, expected_, varyings_)) {
      double& furthest = noise_[difference.place];
      furthest = std::max(furthest, distance(difference));
   }
   return true;
}

bool ErrorBound::allows(const Difference& difference) const
{
   if (runs_ > 0 && source_.is_unstable(difference.place))
      return true;
   const auto noise = noise_.find(difference.place);
   return distance(difference) <= (noise == noise_.end() ? 0 : margin * noise->second);
}

} // namespace halfpipe::verify
