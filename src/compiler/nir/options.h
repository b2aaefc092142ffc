// All that the IR and its passes know of a target.

#pragma once

#include "util/half.h"

namespace halfpipe::nir {

/// How floats behave. The defaults are the Adreno's, as its backend drives it.
struct FloatMode {
   bool flush_16 = true; ///< Denormal sources and results count as zero, and keep their sign.
   bool flush_32 = true;
   bool fused = false;               ///< Whether fmad rounds only once.
   bool clamp_half_overflow = false; ///< A half result is 65504 where it would be infinite.
   Rounding narrowing = Rounding::TowardZero;
   Rounding int_to_float = Rounding::NearestEven;

   static constexpr FloatMode ieee()
   {
      return {.flush_16 = false, .flush_32 = false, .narrowing = Rounding::NearestEven};
   }
};

struct Options {
   const char* target_name = "Adreno 660"; ///< For messages.
   FloatMode float_mode;

   bool mediump_16bit_alu = true;
   bool preserve_mediump = false;
   bool narrow_everything = false;

   bool has_16bit_storage = true;
   bool has_subgroups = true; ///< Beyond elect, votes, ballots and broadcasts.
};

} // namespace halfpipe::nir
