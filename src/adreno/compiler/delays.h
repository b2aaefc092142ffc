// How long a reader must wait for a result. The scheduler and the pass that adds nops and sync
// flags both ask here, so what the first hides is what the second would have charged.

#pragma once

#include "adreno/isa/opcode_info.h"
#include "halfpipe/pipeline.h"

namespace halfpipe::adreno {

constexpr int forwarded_delay = 3;
constexpr int longest_delay = 6;

/// Whether the result is awaited by counting slots, and not by a flag.
inline bool is_alu(const isa::OpcodeInfo& info)
{
   return info.category >= 1 && info.category <= 3;
}

/// The slots between an ALU instruction and one that reads its result as source `source`. Only an
/// ALU reader of an ordinary register, at the width that was written, has the result forwarded.
inline int delay_slots(const isa::OpcodeInfo& reader, unsigned source, bool forwardable)
{
   constexpr int late_read = 2;
   if (!is_alu(reader))
      return longest_delay;
   return (forwardable ? forwarded_delay : longest_delay) -
          (source == 2 && reader.late_third_source ? late_read : 0);
}

/// Whether it reads its sources at some later time, so that overwriting one needs (ss).
inline bool reads_late(const isa::OpcodeInfo& info)
{
   return info.category >= 4 && info.category <= 6;
}

/// Categories 5 and 6 have no (ss) bit, and that of category 7 is not known to work.
inline bool takes_ss(const isa::OpcodeInfo& info)
{
   return info.category <= 4;
}

constexpr int ss_latency = 10;

/// An estimate of the cycles until a flag passes, for a result that ends at component `extent`.
/// Waves of 128 issue at half the rate, so fewer of their instructions cover the same time.
inline int flag_latency(isa::Opcode opcode, int extent, Stage stage)
{
   const isa::OpcodeInfo& info = isa::info(opcode);
   if (info.wait != isa::Wait::Sy)
      return info.wait == isa::Wait::Ss ? ss_latency : 0;
   const int one_wave = info.category == 5           ? 49 + 2 * extent + (extent > 2 ? 7 : 0)
                        : opcode == isa::Opcode::ldc ? 18 + 4 * extent
                                                     : 109 + extent;
   if (stage == Stage::Vertex)
      return one_wave;
   return info.category == 5           ? 28 + extent + (extent > 2 ? 7 : 0)
          : opcode == isa::Opcode::ldc ? 10 + 4 * extent
                                       : 86 + extent / 2;
}

} // namespace halfpipe::adreno
