// A subject that has been played once in 32 bits, and recorded.

#pragma once

#include "analysis/precision/examination.h"
#include "analysis/precision/scene.h"

namespace halfpipe::precision {

class Session {
public:
   /// Throws an Error if the subject does not compile, or does not run even in 32 bits.
   Session(const Subject& subject, const Model& model);

   /// Whether nothing goes visibly wrong in 16 bits.
   bool is_clean();
   /// Engines for this subject or an edit of it, with every site in 16 bits.
   EngineMaker narrow_engines() const;
   /// What the subject draws with every site in 16 bits. Empty if that cannot run.
   scripts::Picture narrow_picture() const;

   const Subject& subject;
   const Model model;
   std::deque<Recording> recordings;     ///< One for each pipeline.
   std::deque<Examination> examinations; ///< Likewise.
   Performance wide;
};

} // namespace halfpipe::precision
