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

/// The set and the binding number, of a DescriptorBinding or a DescriptorPlace.
constexpr auto number_of = [](const auto& each) { return std::pair(each.set, each.binding); };

std::string name_of(const auto& each)
{
   return fmt::format("set {}, binding {}", each.set, each.binding);
}

bool is_dynamic(const DescriptorBinding& binding)
{
   return binding.type == DynamicUniformBuffer || binding.type == DynamicStorageBuffer;
}

/// The entries that one descriptor takes. The a650 has a second one for a storage buffer too, but
/// only for loads that the backend does not use.
uint32_t entries_of(DescriptorType type, const isa::GpuInfo& gpu)
{
   if (gpu.has_8bit_storage && (type == StorageBuffer || type == DynamicStorageBuffer))
      return gpu.storage_buffer_descriptors;
   return type == CombinedImageSampler ? 2 : 1;
}

/// The first table from the usual one on that no set has.
uint32_t table_for_dynamic_buffers(std::span<const DescriptorBinding> bindings)
{
   uint32_t table = dynamic_buffer_table;
   while (std::ranges::count(bindings, table, &DescriptorBinding::set))
      ++table;
   return table;
}

std::vector<DescriptorBinding> sorted_bindings(const PipelineLayout& layout,
                                               const isa::GpuInfo& gpu)
{
   std::vector<DescriptorBinding> bindings = layout.bindings;
   std::ranges::sort(bindings, {}, number_of);
   for (const DescriptorBinding& binding : bindings) {
      if (binding.set >= gpu.descriptor_sets)
         unsupported("descriptor set {}: the {} has sets 0 to {}", binding.set, gpu.product_name,
                     gpu.descriptor_sets - 1);
   }
   if (const auto twice = std::ranges::adjacent_find(bindings, {}, number_of);
       twice != bindings.end())
      fail("the layout has {} twice", name_of(*twice));
   return bindings;
}

/// One binding after another, in the table of its set or in that of the dynamic buffers.
std::vector<DescriptorSlot> pack(std::span<const DescriptorBinding> bindings,
                                 const isa::GpuInfo& gpu)
{
   std::vector<DescriptorSlot> slots;
   std::array<uint64_t, isa::max_descriptor_tables> used{};
   const uint32_t dynamic_table = table_for_dynamic_buffers(bindings);
   for (const DescriptorBinding& binding : bindings) {
      if (is_dynamic(binding) && dynamic_table >= gpu.descriptor_tables)
         unsupported("dynamic buffers take the place of a set, so on the {} one of sets {} to {} "
                     "must be empty",
                     gpu.product_name, dynamic_buffer_table, gpu.descriptor_tables - 1);
      const uint32_t table = is_dynamic(binding) ? dynamic_table : binding.set;
      const uint32_t stride = entries_of(binding.type, gpu);
      slots.push_back({binding, table, static_cast<uint32_t>(used[table]), stride});
      used[table] += uint64_t{binding.count} * stride;
      if (used[table] > max_table_entries)
         unsupported("set {} needs more than {} descriptors", binding.set, max_table_entries);
   }
   return slots;
}

/// One past its last entry. The last element of an array has a whole stride too.
uint64_t end_of(const DescriptorSlot& slot)
{
   return slot.first + uint64_t{slot.binding.count} * slot.stride;
}

void check_slot(const DescriptorSlot& slot, const isa::GpuInfo& gpu)
{
   if (slot.table >= gpu.descriptor_tables)
      fail("{} is placed in table {}, but the {} has tables 0 to {}", name_of(slot.binding),
           slot.table, gpu.product_name, gpu.descriptor_tables - 1);
   if (const uint32_t needed = entries_of(slot.binding.type, gpu); slot.stride < needed)
      fail("{} has a stride of {}, but on the {} it needs at least {}", name_of(slot.binding),
           slot.stride, gpu.product_name, needed);
   if (end_of(slot) > max_table_entries)
      fail("{} is placed up to entry {}, but a table has {} entries", name_of(slot.binding),
           end_of(slot) - 1, max_table_entries);
}

void check_no_overlap(std::vector<DescriptorSlot> slots)
{
   std::erase_if(slots, [](const DescriptorSlot& slot) { return slot.binding.count == 0; });
   std::ranges::stable_sort(
      slots, {}, [](const DescriptorSlot& slot) { return std::pair(slot.table, slot.first); });
   const auto lower = std::ranges::adjacent_find(slots, [](const auto& low, const auto& high) {
      return low.table == high.table && end_of(low) > high.first;
   });
   if (lower != slots.end())
      fail("{} and {} are both placed at entry {} of table {}", name_of(lower[0].binding),
           name_of(lower[1].binding), lower[1].first, lower->table);
}

/// Each binding where the driver has put it.
std::vector<DescriptorSlot> adopt(std::span<const DescriptorBinding> bindings,
                                  std::vector<DescriptorPlace> places, const isa::GpuInfo& gpu)
{
   std::ranges::sort(places, {}, number_of);
   if (const auto twice = std::ranges::adjacent_find(places, {}, number_of); twice != places.end())
      fail("the layout has two places for {}", name_of(*twice));
   for (const DescriptorPlace& place : places) {
      if (!std::ranges::binary_search(bindings, number_of(place), {}, number_of))
         fail("the layout has a place for {}, but no such binding", name_of(place));
   }

   std::vector<DescriptorSlot> slots;
   auto place = places.begin();
   for (const DescriptorBinding& binding : bindings) {
      if (place == places.end() || number_of(*place) != number_of(binding))
         fail("the layout has places, but none for {}", name_of(binding));
      slots.push_back({binding, place->table, place->first, place->stride});
      check_slot(slots.back(), gpu);
      ++place;
   }
   check_no_overlap(slots);
   return slots;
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
   const std::vector<DescriptorBinding> bindings = sorted_bindings(layout, gpu);
   return layout.places.empty() ? pack(bindings, gpu) : adopt(bindings, layout.places, gpu);
}

} // namespace halfpipe::pipeline
