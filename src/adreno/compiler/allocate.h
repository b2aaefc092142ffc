// Scheduling and register allocation, which are decided together.
//
// A program's *footprint* is the number of vec4s of registers that it uses. A smaller footprint
// lets a core hold more waves, but only in steps. A *budget* is the largest footprint of one step,
// so the registers below it cost nothing, and the scheduler spends them on hiding latency.
//
// On the a660, a vertex shader runs 16 waves up to 8 vec4s, 14 waves with 9, and 12 with 10. If its
// minimum-pressure order needs 6 vec4s, then:
//
//  1. It is scheduled for a budget of 8.
//  2. If that limit held the schedule back, budgets of 9, 10 and so on are tried too. One of them
//     wins only if the cycles that it saves make up for the waves that it loses.
//  3. assign.h gives the values their registers. That can fail although the pressure fits, because
//     vectors need consecutive registers and no live range is ever split. The shader is then
//     scheduled again with more units left free, and after that for the next budget.
//  4. Only when the largest budget fails does the shader spill. That must come before coalescing,
//     so the function is selected afresh, spilled and coalesced, and then starts again from step 1.

#pragma once

#include "adreno/compiler/assign.h"
#include "adreno/compiler/delays.h"
#include "adreno/nir/occupancy.h"

#include <functional>

namespace halfpipe::adreno {

struct AllocateOptions {
   const isa::GpuInfo& gpu;
   const Occupancy& occupancy;
   Delays delays;
   uint32_t min_footprint = 0; ///< The program uses this many vec4s in any case.
   bool trades_waves = true;   ///< It may give up occupancy for a shorter schedule.
   RegisterSet reserved;       ///< No value may take these.
   bool spill_everything = false;
   bool validate = false;
};

struct Allocated {
   Function function;
   uint32_t footprint = 0;
};

/// Lowers the pressure toward `limit` without memory: by the minimum-pressure order, and
/// recompute().
void order_and_recompute(Function& function, const Delays& delays, int limit, uint32_t max_cost);

/// `select` makes the function. It is called again for each attempt to spill.
Allocated allocate(const std::function<Function()>& select, const AllocateOptions& options);

/// Puts the values of a scalar function into the shared registers. Returns whether they fit.
bool allocate_shared(Function& function, const AllocateOptions& options);

} // namespace halfpipe::adreno
