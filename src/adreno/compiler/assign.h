// Register assignment: gives each value a register, within a budget and without adding a move.
//
// An *item* is a web, or a value that is in no web. Items are placed one at a time, each in the
// lowest registers that are free throughout its live ranges. The invariant is that no register unit
// holds two values at one program point. Webs go first, because they need consecutive registers,
// and single values then fill the holes:
//
//                         r0.x   r0.y   r0.z
//    u = ...              u
//    k = ...              u             k          k is defined before v, but is placed after it
//    v = ...              u      v      k
//    stl k (u v)
//
// Samples, stores and special functions read their sources asynchronously, some time after they
// issue. Overwriting such a source too soon costs an (ss). So the first attempt also avoids those
// registers for a few instructions, wherever the budget has another.
//
// If that fails, later attempts pack the items tightly. After each, the items that found no room
// move to the front of the order (Joslin and Clements, "Squeaky wheel" optimization, JAIR 1999).
// The last attempts place the longest-lived items first.

#pragma once

#include "adreno/compiler/liveness.h"

namespace halfpipe::adreno {

/// A set of register units.
struct RegisterSet {
   static constexpr int units_per_word = 64;
   static constexpr unsigned words =
      units_of(RegClass::Full) * isa::reg::first_shared / units_per_word;

   std::array<uint64_t, words> bits{};

   void add(int reg, RegClass reg_class)
   {
      const int unit = reg * units_of(reg_class);
      bits[unit / units_per_word] |= uint64_t{reg_class == RegClass::Full ? 3U : 1U}
                                     << unit % units_per_word;
   }
   int size() const;
};

struct AssignOptions {
   uint32_t budget = 0; ///< In vec4s.
   RegisterSet reserved;
   /// There are as many half registers as full ones, so they overlay only the lower half of the
   /// file.
   int half_registers = isa::reg::first_shared;
};

/// The function must be coalesced. Returns the footprint, or nothing if the values do not fit.
std::optional<uint32_t> assign_registers(Function& function, const Liveness& liveness,
                                         const AssignOptions& options);

} // namespace halfpipe::adreno
