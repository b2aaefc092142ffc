// One place where 16 bits visibly change what a shader puts out.

#pragma once

#include "analysis/precision/sites.h"

namespace halfpipe::precision {

struct Finding {
   enum class Kind : uint8_t { Overflow, Underflow, NaN, Resolution, IntegerWrap };

   Kind kind = Kind::Resolution;
   Location location;
   Stage stage = Stage::Fragment;
   std::string message;     ///< What happens there, in a sentence.
   std::string source_line; ///< Empty if the source is not at hand.

   /// What one invocation computes there.
   struct Example {
      std::string invocation; ///< Such as "pixel (63, 10)".
      std::string operation;  ///< Such as "300 * 300".
      std::vector<double> operands;
      double wide = 0;
      double narrow = 0;
      /// What comes of it: a colour, a position or a stored value, as text for each width.
      std::string output;
      std::string wide_output;
      std::string narrow_output;
   } example;

   /// It shows only together with the rounding that follows it, which the figures then include.
   bool is_cumulative = false;
   const char* counted = "pixels"; ///< Or vertices, or invocations.
   uint64_t affected = 0;
   uint64_t total = 0;

   /// The largest that it causes. The unit is null where no number tells it, as for a discard.
   double error = 0;
   const char* error_unit = nullptr;
   double texels = 0; ///< How far it moves a sample of `texture`, in the example.
   std::string texture;

   double gravity = 0;
};

const char* name_of(Finding::Kind kind);

} // namespace halfpipe::precision
