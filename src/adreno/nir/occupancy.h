// How a shader's registers bear on its wave size, and on how many of its waves a core holds.

#pragma once

#include "adreno/isa/gpu.h"
#include "compiler/nir/shader.h"
#include "halfpipe/compiler.h"

namespace halfpipe::adreno {

class Occupancy {
public:
   Occupancy(const nir::Shader& shader, const isa::GpuInfo& gpu, const Stress& stress);

   /// Above this many vec4s the shader could not run at all.
   uint32_t max_footprint() const { return max_footprint_; }
   /// Likewise for the reconvergence points at which its invocations wait at once.
   uint32_t max_branch_stack() const { return max_branch_stack_; }

   /// In double waves a 16-bit instruction takes half as long as a 32-bit one.
   void note_arithmetic(uint32_t instructions, uint32_t of_16_bits);
   /// Whether it keeps double waves as long as they fit, however few of them that leaves.
   bool needs_double_waves() const { return has_barrier_ || is_largely_16_bit_; }

   uint32_t wave_size(uint32_t footprint) const;
   uint32_t resident_invocations(uint32_t footprint) const;
   /// The largest footprint that runs as many waves, of the same size, as the one given.
   uint32_t budget_for(uint32_t footprint) const;

private:
   isa::Resources resources(uint32_t footprint) const;
   uint32_t waves(uint32_t footprint) const;

   const nir::ShaderInfo& info_;
   const isa::GpuInfo& gpu_;
   /// The limits below assume the widest waves, which a barrier must then keep.
   bool has_barrier_;
   bool is_largely_16_bit_ = false;
   uint32_t max_footprint_;
   uint32_t max_branch_stack_;
};

} // namespace halfpipe::adreno
