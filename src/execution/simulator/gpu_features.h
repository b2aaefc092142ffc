// The limits of the GPUs, and what differs between them (docs/adreno/scheduling.md section 7). The
// compiler has a table of its own; this one is separate so that a mistake in that one shows.

#pragma once

#include "halfpipe/pipeline.h"
#include "util/error.h"

namespace halfpipe::sim {

// These are the same on all.
constexpr uint32_t max_footprint = 48; ///< In vec4s, as are the next two.
constexpr uint32_t max_graphics_constants = 512;
constexpr uint32_t max_compute_constants = 256;
constexpr uint32_t max_branch_stack = 64;
constexpr uint32_t core_branch_stack = 256; ///< Entries for all resident waves together.
constexpr uint32_t max_prefetches = 4;
constexpr uint32_t max_private_bytes = 255 * 512;
constexpr uint32_t max_shared_bytes = 32768;
constexpr uint32_t varying_slots = 128;

struct GpuFeatures {
   const char* name;
   unsigned register_file;            ///< In vec4s for each fiber of a pair of 64-fiber waves.
   unsigned pipeline_constants = 640; ///< vec4s for a vertex and a fragment program together.
   bool scalar_alu;                   ///< Also ldc.u, and conversions between shared registers.
   bool subgroups;                    ///< getfiberid, getlast, brcst.active and quad_shuffle.
   bool dot_products;
   bool buffer_offsets; ///< isam.v, and an immediate offset on ldib and stib.
   bool buffers_16_bit; ///< Which also makes 2 bytes the element of a storage buffer's descriptor.
};

inline GpuFeatures features_of(Gpu gpu)
{
   switch (gpu) {
   case Gpu::A618: return {.name = "a618", .register_file = 96, .pipeline_constants = 512};
   case Gpu::A630: return {.name = "a630", .register_file = 96};
   case Gpu::A660:
      return {.name = "a660",
              .register_file = 64,
              .scalar_alu = true,
              .subgroups = true,
              .dot_products = true,
              .buffer_offsets = true,
              .buffers_16_bit = true};
   default: break;
   }
   fail("the simulator has no GPU with the number {}", static_cast<unsigned>(gpu));
}

} // namespace halfpipe::sim
