// How far each output may be from what the source gives as written: twice as far as noise takes it.
// Noisy runs are made only while some difference is still unexplained.

#pragma once

#include "execution/verify/noisy_source.h"

#include <map>

namespace halfpipe::verify {

class ErrorBound {
public:
   /// `expected` is the source's trial on `seed`. No other bound may use `source` meanwhile.
   ErrorBound(NoisySource& source, const Trial& expected, unsigned seed, Varyings varyings);

   /// The first output of the engine that is out of bounds, or the engine's fault. Throws a Fault
   /// if the source has no bound on this seed.
   std::optional<std::string> first_excess(device::Engine& engine);

private:
   bool add_noisy_run();
   bool allows(const Difference& difference) const;

   NoisySource& source_;
   const Trial& expected_;
   unsigned seed_;
   Varyings varyings_;
   unsigned runs_ = 0;
   std::map<Place, double> noise_; ///< The furthest that it has taken each output.
};

} // namespace halfpipe::verify
