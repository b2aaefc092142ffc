// A workload that has been run once in 32 bits and recorded. Every search starts from one.

#pragma once

#include "analysis/precision/comparison.h"
#include "analysis/precision/scene.h"

namespace halfpipe::precision {

class RecordedWorkload {
public:
   /// Throws an Error if the workload does not compile, or does not run even in 32 bits.
   RecordedWorkload(const Workload& workload, const Model& model);

   /// Whether nothing goes visibly wrong in 16 bits.
   bool is_clean();
   /// Engines for this workload or an edit of it, with every site in 16 bits.
   EngineMaker narrow_engines() const;
   /// What the workload draws with every site in 16 bits. Empty if that cannot run.
   device::Picture narrow_picture() const;

   const Workload& workload;
   const Model model;
   std::deque<Recording> recordings;   ///< One for each pipeline.
   std::deque<Comparison> comparisons; ///< Likewise.
   SceneResult wide;
};

} // namespace halfpipe::precision
