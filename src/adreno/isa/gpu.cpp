#include "adreno/isa/gpu.h"

#include "util/bits.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::isa {
namespace {

constexpr GpuInfo gpus[] = {
   {
      .id = Gpu::A618,
      .name = "a618",
      .product_name = "Adreno 618",
      .register_file = 96,
      .max_pipeline_constants = 512,
   },
   {
      .id = Gpu::A630,
      .name = "a630",
      .product_name = "Adreno 630",
      .register_file = 96,
   },
   {
      .id = Gpu::A660,
      .name = "a660",
      .product_name = "Adreno 660",
      .register_file = 64,
      .has_getfiberid = true,
      .has_subgroup_shuffles = true,
      .has_isam_v = true,
      .has_image_offset = true,
      .has_16bit_storage = true,
   },
};

uint32_t invocations(const GpuInfo& gpu, std::array<uint32_t, 3> size)
{
   return size[0] ? size[0] * size[1] * size[2] : gpu.max_workgroup_invocations;
}

uint32_t wave_pairs(const GpuInfo& gpu, std::array<uint32_t, 3> size, uint32_t wave_size)
{
   return std::max(div_round_up(invocations(gpu, size), gpu.wave_granularity * wave_size), 1U);
}

/// The register file as the threads of waves of this size see it.
uint32_t registers_per_thread(const GpuInfo& gpu, uint32_t wave_size)
{
   return gpu.register_file * gpu.base_wave_size / wave_size;
}

} // namespace

const GpuInfo& gpu_info(Gpu gpu)
{
   const GpuInfo* found = std::ranges::find(gpus, gpu, &GpuInfo::id);
   if (found == std::end(gpus))
      fail("there is no GPU with the number {}", static_cast<unsigned>(gpu));
   return *found;
}

std::optional<Gpu> gpu_named(std::string_view name)
{
   const GpuInfo* found = std::ranges::find(gpus, name, &GpuInfo::name);
   return found == std::end(gpus) ? std::nullopt : std::optional(found->id);
}

std::vector<std::string> gpu_names()
{
   std::vector<std::string> names;
   for (const GpuInfo& gpu : gpus)
      names.emplace_back(gpu.name);
   return names;
}

uint32_t choose_wave_size(const GpuInfo& gpu, const Resources& resources)
{
   const bool wants_double = resources.stage == Stage::Fragment ||
                             (resources.stage == Stage::Compute &&
                              invocations(gpu, resources.workgroup_size) > gpu.base_wave_size);
   const bool fits =
      2 * resources.footprint <= gpu.register_file && resources.branch_stack <= gpu.branch_stack;
   return wants_double && fits ? 2 * gpu.base_wave_size : gpu.base_wave_size;
}

uint32_t resident_waves(const GpuInfo& gpu, const Resources& resources, uint32_t wave_size)
{
   uint32_t pairs = gpu.max_waves / gpu.wave_granularity;
   if (resources.footprint)
      pairs = std::min(pairs, registers_per_thread(gpu, wave_size) / resources.footprint);
   if (resources.branch_stack)
      pairs = std::min(pairs, gpu.branch_stack / resources.branch_stack);
   if (resources.stage == Stage::Compute && resources.workgroup_size[0] && resources.shared_bytes) {
      if (resources.shared_bytes > gpu.shared_memory_bytes)
         return 0;
      const uint32_t workgroups =
         gpu.shared_memory_bytes / align_up(resources.shared_bytes, gpu.shared_memory_granularity);
      pairs = std::min(pairs, workgroups * wave_pairs(gpu, resources.workgroup_size, wave_size));
   }
   return pairs * gpu.wave_granularity;
}

uint32_t max_footprint_for_waves(const GpuInfo& gpu, uint32_t waves, uint32_t wave_size)
{
   const uint32_t pairs = std::max(div_round_up(waves, gpu.wave_granularity), 1U);
   return std::min(gpu.max_footprint, registers_per_thread(gpu, wave_size) / pairs);
}

uint32_t max_footprint_with_barrier(const GpuInfo& gpu, std::array<uint32_t, 3> workgroup_size,
                                    uint32_t wave_size)
{
   const uint32_t waves = gpu.wave_granularity * wave_pairs(gpu, workgroup_size, wave_size);
   return max_footprint_for_waves(gpu, waves, wave_size);
}

uint32_t max_branch_stack_with_barrier(const GpuInfo& gpu, std::array<uint32_t, 3> workgroup_size,
                                       uint32_t wave_size)
{
   const uint32_t waves = gpu.wave_granularity * wave_pairs(gpu, workgroup_size, wave_size);
   return std::min(gpu.branch_stack, gpu.core_branch_stack / waves / 2 * 2);
}

} // namespace halfpipe::isa
