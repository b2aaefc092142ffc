// How visibly an invocation's outputs differ between two runs.
//
// Colours, positions and buffer values have different units, but the search must add and compare
// their errors. So each difference is divided by the largest one that would not show. The result is
// called an *error*, and an error above 1 is *visible*. A colour that moves from 0.50 to 0.54 is
// off by 10.2 8-bit steps. Two steps would not show, so its error is 5.1.
//
// An invocation's error is the largest among its outputs.

#pragma once

#include "analysis/precision/outputs.h"

namespace halfpipe::precision {

class ErrorMetric {
public:
   /// The error of a colour that goes from black to white. No error is larger. An invocation that
   /// ends in another way, or writes to other places, has this one.
   static constexpr float max_error = 127.5f;

   struct Difference {
      float size = 0;
      /// The outputs that differ most. Null if none differs, or if the two runs' outputs do not
      /// correspond.
      const Output* wide = nullptr;
      const Output* narrow = nullptr;
   };

   /// `wide` is a 32-bit run of all tasks. It tells the usual magnitude of what each site writes.
   explicit ErrorMetric(const RunOutputs& wide);

   /// The two runs must be of the same tasks.
   Difference measure(const RunOutputs& wide, const RunOutputs& narrow, size_t entry) const;
   Difference measure(std::span<const Output> wide, std::span<const Output> narrow) const;

   /// The magnitude that the error of a number in a buffer is relative to. That is its own, or the
   /// mean of its site if that is larger, so that a value near zero does not count as grossly
   /// wrong.
   double scale_of(const Output& wide) const;

private:
   float distance(const Output& wide, double narrow) const;

   std::vector<double> typical_; ///< By site.
};

} // namespace halfpipe::precision
