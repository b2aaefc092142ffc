// Bounds on a value, from the few instructions above it. Nothing is cached and the search has a
// fixed depth, so a query takes constant time and may be made in the middle of any pass. No bound
// counts on a float freedom.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

struct IntegerRange {
   int64_t min; ///< Read as signed.
   int64_t max;
   uint64_t bits; ///< Those that may be set.

   uint64_t unsigned_max() const { return min >= 0 ? max : bits; }
   bool is_within(int64_t largest) const { return min >= ~largest && max <= largest; }
};

struct FloatRange {
   double min; ///< Unless the value is NaN.
   double max;
   bool may_be_nan;
   bool is_integral; ///< Or not finite.
};

IntegerRange integer_range(const Shader& shader, Value value);
FloatRange float_range(const Shader& shader, Value value);

} // namespace halfpipe::nir
