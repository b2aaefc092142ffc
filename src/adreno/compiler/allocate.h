// Scheduling and register allocation, which are chosen together: first a register budget from the
// steps of occupancy, then the best schedule within it, then the registers.

#pragma once

#include "adreno/compiler/assign.h"

#include <functional>

namespace halfpipe::adreno {

struct AllocateOptions {
   Stage stage = Stage::Compute;
   uint32_t max_footprint = 0;
   /// The largest footprint that runs as many waves as the one given.
   std::function<uint32_t(uint32_t)> budget_for;
   RegisterSet reserved;
   bool spill_everything = false;
   bool validate = false;
};

struct Allocated {
   Function function;
   uint32_t footprint = 0;
};

/// `select` makes the function. It is called again for each attempt to spill.
Allocated allocate(const std::function<Function()>& select, const AllocateOptions& options);

} // namespace halfpipe::adreno
