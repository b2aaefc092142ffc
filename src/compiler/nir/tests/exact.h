// Exact arithmetic by MPFR, which shares nothing with the evaluator or with the host's floats.

#pragma once

#include "compiler/nir/op_info.h"
#include "compiler/nir/options.h"

#include <cstdint>
#include <mpfr.h>

namespace halfpipe::nir {

/// Holds any sum or product of doubles exactly, and other results far closer than any rounding.
class Exact {
public:
   Exact();
   /// Reads a denormal as zero if `mode` flushes it.
   Exact(uint64_t bits, AluType type, FloatMode mode);
   Exact(const Exact&) = delete;
   Exact& operator=(const Exact&) = delete;
   ~Exact() { mpfr_clear(value_); }

   operator mpfr_ptr() { return value_; }

   /// A float is rounded once and then flushed, and has one NaN. An integer saturates, and takes
   /// NaN to 0.
   uint64_t to_bits(AluType type, Rounding rounding, FloatMode mode);
   bool fits(AluType integer, Rounding rounding);

private:
   uint64_t to_float_bits(unsigned size, Rounding rounding, FloatMode mode);

   mpfr_t value_;
};

/// How a conversion to a float rounds, going by its name.
Rounding rounding_of(Op conversion, FloatMode mode);

} // namespace halfpipe::nir
