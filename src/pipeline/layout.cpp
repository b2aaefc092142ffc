#include "pipeline/layout.h"

#include "adreno/isa/gpu.h"
#include "compiler/spirv/kernel.h"
#include "compiler/spirv/reflect.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::pipeline {
namespace {

using enum DescriptorType;

constexpr uint64_t max_table_entries = uint64_t{1} << 24;

std::pair<uint32_t, uint32_t> place_of(const DescriptorBinding& binding)
{
   return {binding.set, binding.binding};
}

bool is_dynamic(const DescriptorBinding& binding)
{
   return binding.type == DynamicUniformBuffer || binding.type == DynamicStorageBuffer;
}

/// The first table from the usual one on that no set has.
uint32_t table_for_dynamic_buffers(std::span<const DescriptorBinding> bindings)
{
   uint32_t table = dynamic_buffer_table;
   while (std::ranges::count(bindings, table, &DescriptorBinding::set))
      ++table;
   return table;
}

} // namespace

PipelineLayout default_layout(std::span<const StageSource> stages)
try {
   PipelineLayout layout = spirv::declared_layout(stages);
   place_descriptors(layout, Gpu::A618); // What the oldest GPU holds, every GPU does.
   return layout;
} catch (const Error&) {
   if (std::ranges::any_of(stages, spirv::is_kernel_module, &StageSource::spirv))
      throw;
   return spirv::used_layout(stages);
}

std::vector<DescriptorSlot> place_descriptors(const PipelineLayout& layout, Gpu target)
{
   const isa::GpuInfo& gpu = isa::gpu_info(target);
   std::vector<DescriptorBinding> bindings = layout.bindings;
   std::ranges::sort(bindings, {}, place_of);

   std::vector<DescriptorSlot> slots;
   std::array<uint64_t, isa::max_descriptor_tables> used{};
   const uint32_t dynamic_table = table_for_dynamic_buffers(bindings);
   for (const DescriptorBinding& binding : bindings) {
      if (binding.set >= gpu.descriptor_sets)
         unsupported("descriptor set {}: the {} has sets 0 to {}", binding.set, gpu.product_name,
                     gpu.descriptor_sets - 1);
      if (is_dynamic(binding) && dynamic_table >= gpu.descriptor_tables)
         unsupported("dynamic buffers take the place of a set, so on the {} one of sets {} to {} "
                     "must be empty",
                     gpu.product_name, dynamic_buffer_table, gpu.descriptor_tables - 1);
      if (!slots.empty() && place_of(slots.back().binding) == place_of(binding))
         fail("the layout has set {}, binding {} twice", binding.set, binding.binding);

      const uint32_t table = is_dynamic(binding) ? dynamic_table : binding.set;
      const uint32_t stride = binding.type == CombinedImageSampler ? 2 : 1;
      slots.push_back({binding, table, static_cast<uint32_t>(used[table]), stride});
      used[table] += uint64_t{binding.count} * stride;
      if (used[table] > max_table_entries)
         unsupported("set {} needs more than {} descriptors", binding.set, max_table_entries);
   }
   return slots;
}

} // namespace halfpipe::pipeline
