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
   uint32_t wave_size(uint32_t footprint) const;
   uint32_t waves(uint32_t footprint) const;
   /// The largest footprint that runs as many waves, of the same size, as the one given.
   uint32_t budget_for(uint32_t footprint) const;

private:
   isa::Resources resources(uint32_t footprint) const;

   const nir::ShaderInfo& info_;
   const isa::GpuInfo& gpu_;
   uint32_t max_footprint_;
   uint32_t max_branch_stack_;
};

} // namespace halfpipe::adreno
