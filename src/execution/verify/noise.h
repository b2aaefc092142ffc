// The errors that a shader's flags permit, made at random and somewhat larger than any real one.
// docs/verifying.md states their sizes.

#pragma once

#include "execution/interpreter/hook.h"
#include "execution/verify/random.h"

namespace halfpipe::verify {

/// Passes each relaxed value through an instruction wherever it would otherwise only be copied:
/// into a phi, or into an output. Noise can be added only to the results of instructions.
void expose_relaxed_copies(nir::Shader& shader);

/// Whether the flags let a compiler give the instruction another result.
bool may_have_noise(const nir::Shader& shader, const nir::Instr& instr);

class Noise {
public:
   /// Each run has noise of its own.
   explicit Noise(unsigned run);

   /// Changes the results in the active fibers. One that the flags leave open becomes undefined.
   void add_to(const interp::Execution& execution);

private:
   /// Rounding toward zero errs to one side, and such errors add up faster than random ones.
   enum class Bias : uint8_t { None, TowardZero, Downward };
   /// Bits, or nothing if any would do.
   using Result = std::optional<uint64_t>;

   double scaled(double x, double relative_error);
   Result as_relaxed_float(uint64_t bits);
   Result as_relaxed(uint64_t bits, std::optional<nir::BaseType> type);
   Result relaxed_alu(const nir::Instr& alu, unsigned size, std::span<uint64_t> sources);
   Result inexact_alu(const nir::Instr& alu, std::span<const double> sources, uint64_t result);
   Result float_alu(const nir::Instr& alu, unsigned size, std::span<const uint64_t> sources,
                    uint64_t result);
   uint64_t with_any_zero_sign(uint64_t bits, unsigned size);
   void add_to_alu(const interp::Execution& execution);
   void add_to_load(const interp::Execution& execution);

   Random random_;
   Bias bias_;
   nir::FloatMode mode_;
};

} // namespace halfpipe::verify
