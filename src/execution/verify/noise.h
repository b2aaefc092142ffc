// *Noise* is a random error that is added to the result of an instruction. It stands for whatever a
// correct compiler may do to that instruction, and it is somewhat larger than any real error of its
// kind. The instruction's own flags decide which noise it gets:
//
//    y = fmul a, b              no flags   none
//    y = fmul a, b              Inexact    y is off by up to 2^-21 of itself, unless it is exact
//    y = fmul a, b              Relaxed    a, b and y are each off by up to 2^-8, unless they are
//                                          exact halves. Beyond the range of a half, y is undefined
//
// Where the flags allow any result at all, the result becomes undefined, and nothing that depends
// on it is compared.
//
// Noise must cover every rewrite that we allow, or the verifier rejects a correct compiler. It must
// cover no more than that, or a wrong rewrite passes. For example, a 32-bit sum gets no error,
// because no rewrite may round it differently. docs/verifying.md states all the sizes.

#pragma once

#include "execution/interpreter/hook.h"
#include "execution/verify/random.h"

namespace halfpipe::verify {

/// Noise is added to the results of instructions, but a value may also be narrowed on its way into
/// a relaxed phi or a relaxed output. This inserts a relaxed copy at each such place.
void expose_relaxed_copies(nir::Shader& shader);

/// Whether the flags let a compiler give the instruction another result.
bool may_have_noise(const nir::Shader& shader, const nir::Instr& instr);

class Noise {
public:
   /// Where a real rounding error crosses a discontinuity, about one run with random errors in
   /// three crosses it too. The chance that all of these miss it is below 10^-11.
   static constexpr unsigned random_runs = 64;
   /// Real rounding can make the values of a quad equal, and so a derivative zero, which random
   /// errors never do. So in these later runs, some relaxed instructions really truncate to halves,
   /// and the rest are exact.
   static constexpr unsigned truncating_runs = 32;

   /// `run` seeds the random numbers, and picks the kind of error.
   explicit Noise(unsigned run);

   /// Changes the results of the active invocations.
   void add_to(const interp::Execution& execution);

private:
   /// Rounding toward zero always errs to the same side, and such errors add up faster than random
   /// ones. So half of the runs bias their noise.
   enum class Bias : uint8_t { None, TowardZero, Downward };
   /// The bits of a result, or nothing if the flags allow any result.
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
   bool only_truncates_;
   bool truncates_ = false; ///< Whether the current instruction does, in such a run.
   nir::FloatMode mode_;
};

} // namespace halfpipe::verify
