#pragma once

#include "execution/device/bindings.h"
#include "halfpipe/pipeline.h"
#include "vulkan/api.h"

namespace halfpipe::vulkan {

inline bool has_sampler(VkDescriptorType type)
{
   return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

inline bool is_dynamic(VkDescriptorType type)
{
   return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
          type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

inline bool is_inline(VkDescriptorType type)
{
   return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
}

struct DescriptorSetLayout : Object {
   struct Binding {
      uint32_t number;
      VkDescriptorType type;
      uint32_t count;
      bool has_variable_count;
      std::vector<device::Sampler> immutable_samplers;
   };

   DescriptorSetLayout(Device&, const VkDescriptorSetLayoutCreateInfo& info);

   std::vector<Binding> bindings; ///< By rising number, and none is empty.
   bool is_updated_after_bind;
};

struct PipelineLayout : Object {
   PipelineLayout(Device&, const VkPipelineLayoutCreateInfo& info);

   halfpipe::PipelineLayout layout;
   uint8_t update_after_bind_sets = 0;
};

/// It keeps nothing of its layout, which may be destroyed first.
struct DescriptorSet : Object {
   /// What a descriptor points into.
   struct Backing {
      Mapping mapping;
      /// Of a buffer, from the descriptor's offset to its end. A dynamic offset moves along this.
      device::Memory rest;
   };

   struct Contents {
      std::vector<device::Descriptor> descriptors;
      std::vector<Backing> backings; ///< One for each descriptor.
      std::vector<uint8_t> bytes;    ///< Of an inline uniform block, which has no descriptors.
   };

   struct Binding {
      /// The host may update the descriptors that a running draw does not use, but code that was
      /// hoisted out of a branch may still read them. So contents that a draw shares are copied.
      Contents& contents_to_change();

      uint32_t number;
      VkDescriptorType type;
      uint32_t count; ///< Of descriptors, or of an inline block's bytes.
      bool has_immutable_samplers;
      std::shared_ptr<Contents> contents;
   };

   DescriptorSet(const DescriptorSetLayout& layout, uint32_t variable_count);

   /// How many dynamic offsets it takes.
   size_t dynamic_buffers() const;

   /// Lends its descriptors as those of set number `set`. They last as long as what it adds to
   /// `held`.
   void bind(uint32_t set, std::span<const uint32_t> dynamic_offsets, device::Bindings& to,
             std::vector<std::shared_ptr<void>>& held) const;

   std::vector<Binding> bindings; ///< By rising number.
};

struct DescriptorPool : Object {
   DescriptorPool(Device&, const VkDescriptorPoolCreateInfo&) {}

   Pool<DescriptorSet> sets;
};

struct DescriptorUpdateTemplate : Object {
   DescriptorUpdateTemplate(Device&, const VkDescriptorUpdateTemplateCreateInfo& info)
      : entries(copy_of(info.pDescriptorUpdateEntries, info.descriptorUpdateEntryCount))
   {
   }

   std::vector<VkDescriptorUpdateTemplateEntry> entries;
};

} // namespace halfpipe::vulkan
