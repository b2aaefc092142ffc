#pragma once

#include "adreno/nir/exchange.h"

namespace halfpipe::nir {

/// Builds a reduce, an inclusive_scan or an exclusive_scan. `is_converged` promises that all the
/// invocations that the wave started with are active.
Value build_scan(const Exchange& exchange, const Instr& scan, bool is_converged);

} // namespace halfpipe::nir
