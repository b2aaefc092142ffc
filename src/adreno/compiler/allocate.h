// Scheduling and register allocation, which are chosen together: first a register budget from the
// steps of occupancy, then the best schedule within it, then the registers.

#pragma once

#include "adreno/compiler/assign.h"
#include "adreno/nir/occupancy.h"

#include <functional>

namespace halfpipe::adreno {

struct AllocateOptions {
   const Occupancy& occupancy;
   uint32_t free_footprint = 0; ///< What the program takes anyway.
   bool trades_waves = true;    ///< It may give up occupancy for a shorter schedule.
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
