#include "vulkan/descriptor_set.h"

#include "inputs/vulkan_state.h"
#include "util/error.h"
#include "vulkan/device.h"
#include "vulkan/device_limits.h"
#include "vulkan/resources.h"

namespace halfpipe::vulkan {
namespace {

bool has_sampler(VkDescriptorType type)
{
   return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

bool is_dynamic(VkDescriptorType type)
{
   return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
          type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

bool is_buffer(VkDescriptorType type)
{
   return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
          is_dynamic(type);
}

bool is_texel_buffer(VkDescriptorType type)
{
   return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
          type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

/// Walks a set's elements. An update that passes the end of a binding goes on in the next.
class Cursor {
public:
   Cursor(DescriptorSet& set, uint32_t binding, uint32_t element)
      : binding_(
           std::ranges::lower_bound(set.bindings, binding, {}, &DescriptorSet::Binding::number)),
        end_(set.bindings.end()), element_(element)
   {
   }

   DescriptorSet::Element& next()
   {
      for (; binding_ != end_; ++binding_) {
         if (element_ < binding_->elements.size())
            return binding_->elements[element_++];
         element_ -= binding_->elements.size();
      }
      fail("a descriptor update runs past the end of its set");
   }

   /// Of the element that next() gave last.
   bool has_immutable_sampler() const { return binding_->has_immutable_samplers; }

private:
   std::vector<DescriptorSet::Binding>::iterator binding_, end_;
   size_t element_;
};

/// `info` is a VkDescriptorBufferInfo, a VkBufferView or a VkDescriptorImageInfo, as `type` says.
void write_next(Cursor& cursor, VkDescriptorType type, const void* info)
{
   auto& [descriptor, range, mapping] = cursor.next();
   if (is_buffer(type)) {
      const auto& buffer = *static_cast<const VkDescriptorBufferInfo*>(info);
      descriptor.buffer = buffer.buffer->memory.slice(buffer.offset);
      range = buffer.range;
      mapping = buffer.buffer->mapping;
   } else if (is_texel_buffer(type)) {
      const BufferView& texels = **static_cast<const VkBufferView*>(info);
      descriptor.image = texels.view;
      mapping = texels.mapping;
   } else {
      const auto& image = *static_cast<const VkDescriptorImageInfo*>(info);
      if (type != VK_DESCRIPTOR_TYPE_SAMPLER) {
         descriptor.image = image.imageView->view;
         mapping = image.imageView->mapping;
      }
      if (has_sampler(type) && !cursor.has_immutable_sampler())
         descriptor.sampler = image.sampler->sampler;
   }
}

void write(const VkWriteDescriptorSet& write)
{
   Cursor cursor(*write.dstSet, write.dstBinding, write.dstArrayElement);
   const VkDescriptorType type = write.descriptorType;
   for (uint32_t i = 0; i < write.descriptorCount; ++i) {
      if (is_buffer(type))
         write_next(cursor, type, &write.pBufferInfo[i]);
      else if (is_texel_buffer(type))
         write_next(cursor, type, &write.pTexelBufferView[i]);
      else
         write_next(cursor, type, &write.pImageInfo[i]);
   }
}

void copy(const VkCopyDescriptorSet& copy)
{
   Cursor from(*copy.srcSet, copy.srcBinding, copy.srcArrayElement);
   Cursor to(*copy.dstSet, copy.dstBinding, copy.dstArrayElement);
   for (uint32_t i = 0; i < copy.descriptorCount; ++i) {
      DescriptorSet::Element source = from.next();
      DescriptorSet::Element& target = to.next();
      if (to.has_immutable_sampler())
         source.descriptor.sampler = target.descriptor.sampler;
      target = source;
   }
}

bool has_variable_count(const VkDescriptorSetLayoutCreateInfo& info, uint32_t index)
{
   const auto* flags = find_chained<VkDescriptorSetLayoutBindingFlagsCreateInfo>(info.pNext);
   return flags && flags->bindingCount &&
          (flags->pBindingFlags[index] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT);
}

} // namespace

DescriptorSetLayout::DescriptorSetLayout(Device&, const VkDescriptorSetLayoutCreateInfo& info)
   : is_updated_after_bind(inputs::is_updated_after_bind(info.flags))
{
   for (uint32_t i = 0; i < info.bindingCount; ++i) {
      const VkDescriptorSetLayoutBinding& given = info.pBindings[i];
      if (!given.descriptorCount)
         continue;
      Binding& binding = bindings.emplace_back(Binding{
         given.binding, given.descriptorType, given.descriptorCount, has_variable_count(info, i)});
      if (has_sampler(given.descriptorType) && given.pImmutableSamplers) {
         for (const Sampler* sampler : std::span(given.pImmutableSamplers, given.descriptorCount))
            binding.immutable_samplers.push_back(sampler->sampler);
      }
   }
   std::ranges::sort(bindings, {}, &Binding::number);
}

PipelineLayout::PipelineLayout(Device&, const VkPipelineLayoutCreateInfo& info)
{
   for (uint32_t set = 0; set < info.setLayoutCount; ++set) {
      update_after_bind_sets |= info.pSetLayouts[set]->is_updated_after_bind << set;
      for (const DescriptorSetLayout::Binding& binding : info.pSetLayouts[set]->bindings) {
         layout.bindings.push_back(
            {set, binding.number, static_cast<DescriptorType>(binding.type), binding.count});
      }
   }
   for (const auto& range : std::span(info.pPushConstantRanges, info.pushConstantRangeCount))
      layout.push_constant_bytes = std::max(layout.push_constant_bytes, range.offset + range.size);
}

DescriptorSet::DescriptorSet(const DescriptorSetLayout& layout, uint32_t variable_count)
{
   for (const DescriptorSetLayout::Binding& binding : layout.bindings) {
      const std::vector<device::Sampler>& samplers = binding.immutable_samplers;
      std::vector<Element> elements(binding.has_variable_count ? variable_count : binding.count);
      for (size_t i = 0; i < std::min(samplers.size(), elements.size()); ++i)
         elements[i].descriptor.sampler = samplers[i];
      bindings.push_back(
         {binding.number, is_dynamic(binding.type), !samplers.empty(), std::move(elements)});
   }
}

size_t DescriptorSet::dynamic_buffers() const
{
   size_t count = 0;
   for (const Binding& binding : bindings)
      count += binding.is_dynamic ? binding.elements.size() : 0;
   return count;
}

void DescriptorSet::bind(uint32_t set, std::span<const uint32_t> dynamic_offsets,
                         device::Bindings& to, std::vector<Mapping>& held) const
{
   auto offset = dynamic_offsets.begin();
   for (const Binding& binding : bindings) {
      for (uint32_t i = 0; i < binding.elements.size(); ++i) {
         const auto& [descriptor, range, mapping] = binding.elements[i];
         device::Descriptor& bound = to.at(set, binding.number, i);
         bound = descriptor;
         bound.buffer = descriptor.buffer.slice(binding.is_dynamic ? *offset++ : 0, range);
         if (mapping)
            held.push_back(mapping);
      }
   }
}

void GetDescriptorSetLayoutSupport(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                   VkDescriptorSetLayoutSupport* out)
{
   uint64_t fixed = 0;
   std::optional<uint32_t> variable;
   for (uint32_t i = 0; i < info->bindingCount; ++i) {
      if (has_variable_count(*info, i))
         variable = info->pBindings[i].descriptorCount;
      else
         fixed += info->pBindings[i].descriptorCount;
   }
   out->supported = fixed + variable.value_or(0) <= max_descriptors;
   if (auto* most = find_chained<VkDescriptorSetVariableDescriptorCountLayoutSupport>(out->pNext))
      most->maxVariableDescriptorCount = variable && out->supported ? max_descriptors - fixed : 0;
}

VkResult AllocateDescriptorSets(VkDevice, const VkDescriptorSetAllocateInfo* info,
                                VkDescriptorSet* out)
{
   const auto* counts =
      find_chained<VkDescriptorSetVariableDescriptorCountAllocateInfo>(info->pNext);
   info->descriptorPool->sets.allocate({out, info->descriptorSetCount}, [&](size_t i) {
      const bool is_given = counts && counts->descriptorSetCount;
      return std::make_unique<DescriptorSet>(*info->pSetLayouts[i],
                                             is_given ? counts->pDescriptorCounts[i] : 0);
   });
   return VK_SUCCESS;
}

VkResult FreeDescriptorSets(VkDevice, VkDescriptorPool pool, uint32_t count,
                            const VkDescriptorSet* sets)
{
   pool->sets.free({sets, count});
   return VK_SUCCESS;
}

VkResult ResetDescriptorPool(VkDevice, VkDescriptorPool pool, VkDescriptorPoolResetFlags)
{
   pool->sets.clear();
   return VK_SUCCESS;
}

void UpdateDescriptorSets(VkDevice device, uint32_t write_count, const VkWriteDescriptorSet* writes,
                          uint32_t copy_count, const VkCopyDescriptorSet* copies)
{
   const std::lock_guard lock(device->descriptor_mutex);
   std::for_each_n(writes, write_count, write);
   std::for_each_n(copies, copy_count, copy);
}

void UpdateDescriptorSetWithTemplate(VkDevice device, VkDescriptorSet set,
                                     VkDescriptorUpdateTemplate update, const void* data)
{
   const std::lock_guard lock(device->descriptor_mutex);
   for (const VkDescriptorUpdateTemplateEntry& entry : update->entries) {
      Cursor cursor(*set, entry.dstBinding, entry.dstArrayElement);
      for (uint32_t i = 0; i < entry.descriptorCount; ++i) {
         write_next(cursor, entry.descriptorType,
                    static_cast<const char*>(data) + entry.offset + i * entry.stride);
      }
   }
}

} // namespace halfpipe::vulkan
