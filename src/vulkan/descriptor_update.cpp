// Writes and copies of descriptors.

#include "util/error.h"
#include "vulkan/descriptor_set.h"
#include "vulkan/device.h"
#include "vulkan/resources.h"

namespace halfpipe::vulkan {
namespace {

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

/// A descriptor, or a byte of an inline uniform block.
struct Element {
   DescriptorSet::Binding& binding;
   size_t index;
};

/// Walks a set's elements. An update that passes the end of a binding goes on in the next.
class Cursor {
public:
   Cursor(DescriptorSet& set, uint32_t binding, uint32_t element)
      : binding_(
           std::ranges::lower_bound(set.bindings, binding, {}, &DescriptorSet::Binding::number)),
        end_(set.bindings.end()), element_(element)
   {
   }

   Element next()
   {
      for (; binding_ != end_; ++binding_) {
         if (element_ < binding_->count)
            return {*binding_, element_++};
         element_ -= binding_->count;
      }
      fail("a descriptor update runs past the end of its set");
   }

private:
   std::vector<DescriptorSet::Binding>::iterator binding_, end_;
   size_t element_;
};

/// `view` is a BufferView or an ImageView, or null for a null descriptor.
void set_view(DescriptorSet::Contents& contents, size_t index, const auto* view)
{
   contents.descriptors[index].image = view ? view->view : device::ImageView{};
   contents.backings[index].mapping = view ? view->mapping : nullptr;
}

/// `info` is a byte, a VkDescriptorBufferInfo, a VkBufferView or a VkDescriptorImageInfo, as the
/// binding's type says.
void write_element(const Element& element, const void* info)
{
   const VkDescriptorType type = element.binding.type;
   const size_t index = element.index;
   DescriptorSet::Contents& contents = element.binding.contents_to_change();
   if (is_inline(type)) {
      contents.bytes[index] = *static_cast<const uint8_t*>(info);
   } else if (is_buffer(type)) {
      const auto [buffer, offset, range] = *static_cast<const VkDescriptorBufferInfo*>(info);
      contents.descriptors[index].buffer = memory_of(buffer, offset, range);
      contents.backings[index] = {buffer ? buffer->mapping : nullptr, memory_of(buffer, offset)};
   } else if (is_texel_buffer(type)) {
      set_view(contents, index, *static_cast<const VkBufferView*>(info));
   } else {
      const auto& image = *static_cast<const VkDescriptorImageInfo*>(info);
      if (type != VK_DESCRIPTOR_TYPE_SAMPLER)
         set_view(contents, index, image.imageView);
      if (has_sampler(type) && !element.binding.has_immutable_samplers)
         contents.descriptors[index].sampler = image.sampler->sampler;
   }
}

const void* info_of(const VkWriteDescriptorSet& write, uint32_t index)
{
   if (is_inline(write.descriptorType)) {
      const auto* block = find_chained<VkWriteDescriptorSetInlineUniformBlock>(write.pNext);
      if (!block)
         fail("a write to an inline uniform block does not give its bytes");
      return static_cast<const uint8_t*>(block->pData) + index;
   }
   if (is_buffer(write.descriptorType))
      return &write.pBufferInfo[index];
   if (is_texel_buffer(write.descriptorType))
      return &write.pTexelBufferView[index];
   return &write.pImageInfo[index];
}

void write(const VkWriteDescriptorSet& write)
{
   Cursor cursor(*write.dstSet, write.dstBinding, write.dstArrayElement);
   for (uint32_t i = 0; i < write.descriptorCount; ++i)
      write_element(cursor.next(), info_of(write, i));
}

void copy_element(const Element& to, const Element& from)
{
   DescriptorSet::Contents& target = to.binding.contents_to_change();
   const DescriptorSet::Contents& source = *from.binding.contents;
   if (is_inline(to.binding.type)) {
      target.bytes[to.index] = source.bytes.at(from.index);
      return;
   }
   device::Descriptor descriptor = source.descriptors.at(from.index);
   if (to.binding.has_immutable_samplers)
      descriptor.sampler = target.descriptors[to.index].sampler;
   target.descriptors[to.index] = descriptor;
   target.backings[to.index] = source.backings[from.index];
}

void copy(const VkCopyDescriptorSet& copy)
{
   Cursor from(*copy.srcSet, copy.srcBinding, copy.srcArrayElement);
   Cursor to(*copy.dstSet, copy.dstBinding, copy.dstArrayElement);
   for (uint32_t i = 0; i < copy.descriptorCount; ++i)
      copy_element(to.next(), from.next());
}

} // namespace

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
      const size_t stride = is_inline(entry.descriptorType) ? 1 : entry.stride;
      for (uint32_t i = 0; i < entry.descriptorCount; ++i)
         write_element(cursor.next(), static_cast<const char*>(data) + entry.offset + i * stride);
   }
}

} // namespace halfpipe::vulkan
