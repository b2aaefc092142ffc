#pragma once

#include "adreno/compiler/liveness.h"

namespace halfpipe::adreno {

/// A set of the halves of the per-fiber register file.
struct RegisterSet {
   static constexpr unsigned words = 2 * isa::reg::first_shared / 64;

   std::array<uint64_t, words> bits{};

   void add(int reg, File file)
   {
      const int unit = reg * units_of(file);
      bits[unit / 64] |= uint64_t{file == File::Full ? 3U : 1U} << unit % 64;
   }
   int size() const;
};

struct AssignOptions {
   uint32_t budget = 0; ///< In vec4s. Registers below it are free.
   RegisterSet reserved;
};

/// Gives every value of a coalesced function its register, and adds no instruction. Returns the
/// footprint, or nothing if the values do not fit.
std::optional<uint32_t> assign_registers(Function& function, const Liveness& liveness,
                                         const AssignOptions& options);

} // namespace halfpipe::adreno
