// The varying storage, as bary.f and texture prefetches read it
// (docs/adreno/interface.md section 3).

#pragma once

#include "execution/simulator/wave.h"

namespace halfpipe::sim {

/// A slot in every active fiber, interpolated with the barycentrics in `ij` unless it is flat.
void read_varying(const Wave& wave, unsigned slot, Cell ij, Values& result);

} // namespace halfpipe::sim
