// A program has one footprint for its preamble and its body. So a preamble that needs more
// registers than the body would cost every invocation waves, and one that spills would cost private
// memory.
//
// A preamble runs once for a whole draw, so it can afford many more instructions instead. Each
// attempt to make it fit spends more of those than the last.

#pragma once

#include "adreno/compiler/allocate.h"

namespace halfpipe::adreno {

/// `select(words)` makes the preamble, which stores up to that many results at once. The body takes
/// `options.min_footprint`. The result exceeds the body's budget only if every attempt does.
Allocated fit_preamble(const std::function<Function(unsigned)>& select,
                       const AllocateOptions& options);

} // namespace halfpipe::adreno
