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

/// What is known at one place in a shader, beyond what the instructions say.
class LocalBounds {
public:
   /// Tightens `min` and `max` of a value's range, which they may leave empty in dead code.
   virtual IntegerRange tighten(Value value, IntegerRange range) const = 0;

protected:
   ~LocalBounds() = default;
};

/// `depth` is for the two searches themselves, which call each other at a conversion.
IntegerRange integer_range(const Shader& shader, Value value, unsigned depth = 0);
FloatRange float_range(const Shader& shader, Value value, unsigned depth = 0);
IntegerRange integer_range(const Shader& shader, Value value, const LocalBounds& bounds);

} // namespace halfpipe::nir
