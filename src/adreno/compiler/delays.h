// The timing model: how long a use must wait for a result. The scheduler and the pass that adds
// nops and sync flags both ask here, so the first hides exactly the waits that the second would
// add. docs/adreno/scheduling.md sections 2 and 3 have the hardware's rules.

#pragma once

#include "adreno/isa/gpu.h"
#include "adreno/isa/instruction.h"
#include "adreno/isa/latency.h"
#include "adreno/nir/target.h"

namespace halfpipe::adreno {

/// Whether the result is awaited by counting slots, and not by a flag.
inline bool is_alu(const isa::OpcodeInfo& info)
{
   return info.category >= isa::cat::move && info.category <= isa::cat::alu3;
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

/// Whether the very next instruction must carry (ss). A descriptor prefetch has no result to await.
inline bool needs_ss_at_once(const isa::Instruction& code)
{
   return code.opcode == isa::Opcode::resinfo_b && code.dst.value != isa::reg::discard;
}

/// The waits of one stage on one GPU.
class Delays {
public:
   Delays(const isa::GpuInfo& gpu, Stage stage)
      : forwarded_(static_cast<int>(gpu.alu_delay)), longest_(static_cast<int>(gpu.long_delay)),
        lateness_(static_cast<int>(gpu.third_source_lateness)),
        every_third_source_is_late_(gpu.every_third_source_is_late),
        latencies_(has_wide_waves(stage) ? &isa::double_wave_latencies
                                         : &isa::single_wave_latencies)
   {
   }

   /// For code on the scalar ALU, which works in order and so needs no delay slots.
   Delays on_scalar_alu() const
   {
      Delays scalar = *this;
      scalar.forwarded_ = scalar.lateness_ = 0;
      return scalar;
   }

   int forwarded() const { return forwarded_; }
   int longest() const { return longest_; }

   /// The delay slots between an ALU instruction and one that uses its result as source `source`.
   /// The delay is shorter if the result is forwarded. That takes an ALU instruction as the user,
   /// and a `forwardable` operand: an ordinary register, read at the width at which it was written.
   int slots(const isa::OpcodeInfo& user, unsigned source, bool forwardable) const
   {
      if (!is_alu(user))
         return longest_;
      const bool is_late =
         source == 2 &&
         (every_third_source_is_late_ ? user.category == isa::cat::alu3 : user.late_third_source);
      return (forwardable ? forwarded_ : longest_) - (is_late ? lateness_ : 0);
   }

   /// Estimates the cycles until a result has arrived. `components` counts up to the last one
   /// written.
   int sync_latency(isa::Opcode opcode, int components) const
   {
      switch (isa::info(opcode).wait) {
      case isa::Wait::None: return 0;
      case isa::Wait::Ss: return isa::ss_cycles;
      case isa::Wait::Sy: break;
      }
      return static_cast<int>(latencies_->of(opcode, components));
   }

private:
   int forwarded_;
   int longest_;
   int lateness_;
   bool every_third_source_is_late_;
   const isa::SyLatencies* latencies_;
};

} // namespace halfpipe::adreno
