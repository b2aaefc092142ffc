// What differs between the three GPUs (scheduling.md section 7). The compiler has a table of its
// own; this one is separate so that a mistake in that one shows.

#pragma once

#include "halfpipe/pipeline.h"

namespace halfpipe::sim {

constexpr uint32_t max_shared_bytes = 32768;

struct GpuFeatures {
   const char* name;
   unsigned register_file; ///< In vec4s for each fiber of a pair of 64-fiber waves.
   bool scalar_alu;        ///< Also ldc.u, and conversions between shared registers.
   bool subgroups;         ///< getfiberid, getlast, brcst.active and quad_shuffle.
   bool dot_products;
   bool buffer_offsets; ///< isam.v, and an immediate offset on ldib and stib.
   bool buffers_16_bit; ///< Which also makes 2 bytes the element of a storage buffer's descriptor.
};

constexpr GpuFeatures features_of(Gpu gpu)
{
   if (gpu == Gpu::A660)
      return {"a660", 64, true, true, true, true, true};
   return {gpu == Gpu::A618 ? "a618" : "a630", 96, false, false, false, false, false};
}

} // namespace halfpipe::sim
