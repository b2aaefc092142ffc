// A recording, its 32-bit results, and experiments on parts of it.

#pragma once

#include "analysis/precision/replayer.h"

namespace halfpipe::precision {

/// Some tasks, with what they give in 32 bits.
struct Excerpt {
   Tasks tasks;
   Outcome wide;
   std::vector<bool> counted; ///< For each entry, whether its error is of interest.
};

class Examination {
public:
   Examination(const Specimen& specimen, Recording& recording, const Model& model, Tasks tasks);

   /// The tasks of these invocations, which are sorted. Only they are counted.
   Excerpt excerpt(std::span<const Invocation> invocations);

   /// For each entry, how far it is from the 32-bit run: above 1 is visible.
   std::vector<float> errors(const Excerpt& excerpt, const Outcome& narrow) const;
   std::vector<float> errors(const Excerpt& excerpt, const Policy& policy);

   struct Damage {
      std::vector<Invocation> wrong;
      double harm = 0; ///< The sum of their errors.
      /// Pixels that differ, but only as an edge does that has moved by less than a pixel.
      size_t on_edges = 0;
   };
   /// What goes visibly wrong with every site in 16 bits.
   Damage damage() { return damage(replayer); }
   /// Likewise for another version of the shaders.
   Damage damage(Replayer& other) const;

   const Specimen& specimen;
   const Recording& recording;
   Replayer replayer;
   const Excerpt whole;
   const Yardstick yardstick;

private:
   Excerpt run_wide(Tasks tasks);
   std::vector<size_t> without_moved_edges(std::vector<size_t> wrong, const Outcome& narrow) const;
};

} // namespace halfpipe::precision
