// Estimates of how many cycles a result takes that is awaited with a sync flag. The scheduler works
// to these, and the statistics count stalls by them (docs/adreno/scheduling.md section 6).

#pragma once

#include "adreno/isa/opcode_info.h"

#include <array>
#include <cassert>

namespace halfpipe::isa {

/// For a special function, or a load of shared memory.
constexpr uint32_t ss_cycles = 10;

/// The latencies of the results that need (sy).
struct SyLatencies {
   /// A base, and more for each component.
   struct Load {
      uint32_t base;
      uint32_t per_two_components;

      constexpr uint32_t of(uint32_t components) const
      {
         return base + per_two_components * components / 2;
      }
   };

   std::array<uint32_t, 4> texture; ///< For 1 to 4 components.
   Load uniform_buffer;
   Load memory;

   /// `components` counts up to the last one that is written.
   uint32_t of(Opcode opcode, uint32_t components) const
   {
      if (category(opcode) != cat::texture)
         return (opcode == Opcode::ldc ? uniform_buffer : memory).of(components);
      assert(components >= 1 && components <= texture.size());
      return texture[components - 1];
   }
};

constexpr SyLatencies single_wave_latencies = {{51, 53, 62, 64}, {18, 8}, {109, 2}};
/// Waves of 128 issue at half the rate, so fewer of their instructions cover the same time.
constexpr SyLatencies double_wave_latencies = {{29, 30, 38, 39}, {10, 8}, {86, 1}};

} // namespace halfpipe::isa
