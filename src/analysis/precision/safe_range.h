// For which values of a uniform 16 bits are enough.

#pragma once

#include "analysis/precision/session.h"

namespace halfpipe::precision {

struct SafeRange {
   Settings::Range asked;
   /// The longest stretch in which no value that was tried shows an error.
   std::optional<std::array<double, 2>> safe;
   double worst = 0; ///< The value that shows the most.
};

/// Tries values on a sample of the recorded work. Leaves the recordings with any of them.
SafeRange find_safe_range(Session& session, const Settings::Range& range);

} // namespace halfpipe::precision
