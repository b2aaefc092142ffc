// Finds the causes of visible errors by experiment. Sites are narrowed from the first one on, and
// the site at which the error appears is the cause. It and all that it feeds are then left in 32
// bits, so that its consequences go away with it, and the search starts again on what is left.

#pragma once

#include "analysis/precision/examination.h"
#include "analysis/precision/finding.h"

namespace halfpipe::precision {

/// `wrong` is sorted.
std::vector<Finding> find_causes(Examination& examination, std::span<const Invocation> wrong);

} // namespace halfpipe::precision
