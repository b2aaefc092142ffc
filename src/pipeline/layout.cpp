#include "pipeline/layout.h"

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

} // namespace

PipelineLayout default_layout(std::span<const StageSource> stages)
try {
   PipelineLayout layout = spirv::declared_layout(stages);
   place_descriptors(layout);
   return layout;
} catch (const Error&) {
   if (std::ranges::any_of(stages, spirv::is_kernel_module, &StageSource::spirv))
      throw;
   return spirv::used_layout(stages);
}

std::vector<DescriptorSlot> place_descriptors(const PipelineLayout& layout)
{
   std::vector<DescriptorBinding> bindings = layout.bindings;
   std::ranges::sort(bindings, {}, place_of);

   std::vector<DescriptorSlot> slots;
   std::array<uint64_t, dynamic_buffer_table + 1> used{};
   for (const DescriptorBinding& binding : bindings) {
      if (binding.set >= dynamic_buffer_table)
         unsupported("descriptor set {}: the Adreno has sets 0 to {}", binding.set,
                     dynamic_buffer_table - 1);
      if (!slots.empty() && place_of(slots.back().binding) == place_of(binding))
         fail("the layout has set {}, binding {} twice", binding.set, binding.binding);

      const bool dynamic =
         binding.type == DynamicUniformBuffer || binding.type == DynamicStorageBuffer;
      const uint32_t table = dynamic ? dynamic_buffer_table : binding.set;
      const uint32_t stride = binding.type == CombinedImageSampler ? 2 : 1;
      slots.push_back({binding, table, static_cast<uint32_t>(used[table]), stride});
      used[table] += uint64_t{binding.count} * stride;
      if (used[table] > max_table_entries)
         unsupported("set {} needs more than {} descriptors", binding.set, max_table_entries);
   }
   return slots;
}

} // namespace halfpipe::pipeline
