// Decides whether an output of the optimised shader is close enough to that of the source.
//
// No fixed tolerance would do. The same rewrite may change one output in its last bit, and another
// wholly, if the shader goes on to subtract two nearby numbers. So the tolerance is measured for
// each output. The source is run many times with noise (noise.h), and an output may differ by twice
// the most that any of those runs moved it:
//
//    the source gives          0.50000
//    noisy runs give           0.50002   0.49997   0.50001   ...     they move it by up to 0.00003
//    so the optimised shader   0.50005 passes, and 0.50007 does not
//
// An output that no noisy run moves must be equal. One that a noisy run leaves undefined, or
// reaches by an uncertain path (noisy_source.h), may be anything.
//
// More runs can only widen the bound. So they are made lazily, while some difference is still too
// large.

#pragma once

#include "execution/verify/noisy_source.h"

#include <map>

namespace halfpipe::verify {

class ErrorBound {
public:
   /// `expected` is the source's run on `seed`, without noise. `source` holds the state of one
   /// seed, so only one ErrorBound may use it at a time.
   ErrorBound(NoisySource& source, const SeededRun& expected, unsigned seed, Varyings varyings);

   /// Runs the engine, and describes its first output that is out of bounds, or else its fault.
   /// Throws a Fault if the source's error has no bound on this seed.
   std::optional<std::string> first_out_of_bounds(device::Engine& engine);

private:
   bool add_noisy_run();
   bool allows(const Difference& difference) const;

   NoisySource& source_;
   const SeededRun& expected_;
   unsigned seed_;
   Varyings varyings_;
   unsigned runs_ = 0;
   std::map<OutputId, double> noise_; ///< For each output, the most that a noisy run moved it.
};

} // namespace halfpipe::verify
