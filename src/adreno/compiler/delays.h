// The timing model: how long a use must wait for a result. The scheduler and the pass that adds
// nops and sync flags both ask here, so the first hides exactly the waits that the second would
// add. docs/adreno/scheduling.md sections 2 and 3 have the hardware's rules.

#pragma once

#include "adreno/isa/latency.h"
#include "adreno/nir/target.h"

namespace halfpipe::adreno {

constexpr int forwarded_delay = 3;
constexpr int longest_delay = 6;

/// Whether the result is awaited by counting slots, and not by a flag.
inline bool is_alu(const isa::OpcodeInfo& info)
{
   return info.category >= isa::cat::move && info.category <= isa::cat::alu3;
}

/// The delay slots between an ALU instruction and one that uses its result as source `source`. The
/// delay is shorter if the result is forwarded. That takes an ALU instruction as the user, and a
/// `forwardable` operand: an ordinary register, read at the width at which it was written.
inline int delay_slots(const isa::OpcodeInfo& user, unsigned source, bool forwardable)
{
   constexpr int late_read = 2;
   if (!is_alu(user))
      return longest_delay;
   return (forwardable ? forwarded_delay : longest_delay) -
          (source == 2 && user.late_third_source ? late_read : 0);
}

/// Whether it reads its sources some time after it issues, so that overwriting one needs (ss).
inline bool reads_asynchronously(const isa::OpcodeInfo& info)
{
   return info.category >= isa::cat::special_function && info.category <= isa::cat::memory;
}

/// Categories 5 and 6 have no (ss) bit, and that of category 7 is not known to work.
inline bool takes_ss(const isa::OpcodeInfo& info)
{
   return info.category <= isa::cat::special_function;
}

/// Estimates the cycles until a result has arrived. `components` counts up to the last one written.
inline int sync_latency(isa::Opcode opcode, int components, Stage stage)
{
   switch (isa::info(opcode).wait) {
   case isa::Wait::None: return 0;
   case isa::Wait::Ss: return isa::ss_cycles;
   case isa::Wait::Sy: break;
   }
   const isa::SyLatencies& latencies =
      has_wide_waves(stage) ? isa::double_wave_latencies : isa::single_wave_latencies;
   return static_cast<int>(latencies.of(opcode, components));
}

} // namespace halfpipe::adreno
