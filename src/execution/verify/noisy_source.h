// Runs the source with noise, along the path that it takes without.
//
// A small error in a float stays small until it reaches a *jump*: a comparison, a floor, a
// conversion to an integer, a reciprocal near zero, the edge of a texel. Beyond that anything may
// follow. So a first run without noise records the result of every instruction that can jump. Where
// a noisy run gets another result, it goes on with the recorded one, marked as undefined. The
// interpreter then carries that mark to every output that depends on it.

#pragma once

#include "execution/interpreter/engine.h"
#include "execution/verify/difference.h"
#include "execution/verify/noise.h"

namespace halfpipe::verify {

class NoisySource final : private interp::Hook {
public:
   NoisySource(pipeline::Unit source, interp::Options options);

   /// Makes the run without noise. This and run() throw a Fault if the source has no bound: if it
   /// runs too long, or if a jump decides where it writes to memory, or whether.
   void record(const Declarations& declarations, unsigned seed);
   /// How a noisy run on the recorded seed differs from `expected`.
   std::vector<Difference> run(unsigned number, const Trial& expected, Varyings varyings);

   /// Whether a branch or an index on the way to this output depended on a jump, in any run since
   /// record().
   bool is_unstable(Place place) const;
   bool has_unstable_outputs() const { return unstable_vertices_ || unstable_fragments_; }

private:
   bool watches(const nir::Shader& shader, nir::Value value) override;
   void after(const interp::Execution& execution) override;
   bool follows_undefined_bits(Stage stage, device::InvocationMask invocations) override;

   void follow_recording(const interp::Execution& execution, unsigned component);
   uint64_t recorded(uint64_t word);

   /// Whether invocations affect only their own outputs, and those of their quad or triangle.
   bool are_isolated_ = true;
   std::unique_ptr<device::Engine> engine_;
   unsigned seed_ = 0;
   std::optional<Noise> noise_; ///< None while recording.
   std::vector<uint64_t> recording_;
   size_t next_ = 0;
   device::InvocationMask unstable_vertices_ = 0;
   device::InvocationMask unstable_fragments_ = 0;
};

} // namespace halfpipe::verify
