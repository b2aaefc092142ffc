// What the compiler must know of each GPU, and the formulas for occupancy that follow from it.

#pragma once

#include "halfpipe/pipeline.h"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::isa {

/// A row of the table in gpu.cpp. The defaults of the numbers hold for most of the 6xx family.
struct GpuInfo {
   Gpu id;
   const char* name;         ///< "a660"
   const char* product_name; ///< "Adreno 660"

   uint32_t register_file; ///< vec4s for each thread of a pair of 64-thread waves.

   bool has_getfiberid = false;
   bool has_subgroup_shuffles = false; ///< getlast, brcst.active and quad_shuffle.
   bool has_isam_v = false;            ///< With its immediate offset.
   bool has_image_offset = false;      ///< The immediate offset of ldib.b and stib.b.
   bool has_16bit_storage = false;

   uint32_t max_waves = 16;          ///< On one core.
   uint32_t wave_granularity = 2;    ///< Waves launch in pairs.
   uint32_t base_wave_size = 64;     ///< A wave has this many threads, or twice as many.
   uint32_t max_footprint = 48;      ///< vec4s that an operand can name.
   uint32_t branch_stack = 64;       ///< For one wave.
   uint32_t core_branch_stack = 256; ///< For all resident waves. Each takes entries in pairs.
   uint32_t max_workgroup_invocations = 1024;
   uint32_t shared_memory_bytes = 32768;
   uint32_t shared_memory_granularity = 1024;
   uint32_t max_private_bytes = 255 * 512; ///< For each fiber: 8 bits count the steps of 512.
   uint32_t max_prefetches = 4;

   // The constant file, in vec4s.
   uint32_t max_graphics_constants = 512; ///< For one stage.
   uint32_t max_compute_constants = 256;
   uint32_t max_pipeline_constants = 640; ///< For a vertex and a fragment stage together.
   uint32_t constant_granularity = 4;

   // Immediates that are known to work; the encoding has room for more.
   int32_t max_cat2_immediate = 511; ///< And its negative.
   int32_t max_cat3_immediate = 511; ///< shrm to andg.
   int32_t max_isam_offset = 255;
   int32_t max_image_offset = 127;
   int32_t min_address_offset = -4096;
   int32_t max_address_offset = 4095;
   int32_t max_cat6_immediate = 255; ///< A descriptor, ldc's index, or stc's destination.
};

/// Throws an Error for a value that is no GPU's.
const GpuInfo& gpu_info(Gpu gpu);
std::optional<Gpu> gpu_named(std::string_view name);
std::vector<std::string> gpu_names();

/// What a program takes from the core that runs it.
struct Resources {
   Stage stage = Stage::Vertex;
   uint32_t footprint = 0; ///< vec4s.
   uint32_t branch_stack = 0;
   std::array<uint32_t, 3> workgroup_size{}; ///< Zeros if the dispatch chooses it.
   uint32_t shared_bytes = 0;
};

/// 64 or 128, for a program whose subgroup size is not forced.
uint32_t choose_wave_size(const GpuInfo& gpu, const Resources& resources);

/// How many waves are resident on a core at once.
uint32_t resident_waves(const GpuInfo& gpu, const Resources& resources, uint32_t wave_size);

/// The largest footprint that leaves room for `waves` waves.
uint32_t max_footprint_for_waves(const GpuInfo& gpu, uint32_t waves, uint32_t wave_size);

/// The largest footprint at which a whole workgroup is resident, as a barrier needs.
uint32_t max_footprint_with_barrier(const GpuInfo& gpu, std::array<uint32_t, 3> workgroup_size,
                                    uint32_t wave_size);

/// The deepest branch stack at which a whole workgroup is resident.
uint32_t max_branch_stack_with_barrier(const GpuInfo& gpu, std::array<uint32_t, 3> workgroup_size,
                                       uint32_t wave_size);

} // namespace halfpipe::isa
