#pragma once

#include "execution/device/bindings.h"
#include "halfpipe/pipeline.h"
#include "vulkan/api.h"

namespace halfpipe::vulkan {

struct DescriptorSetLayout {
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

struct PipelineLayout {
   PipelineLayout(Device&, const VkPipelineLayoutCreateInfo& info);

   halfpipe::PipelineLayout layout;
   uint8_t update_after_bind_sets = 0;
};

/// It keeps nothing of its layout, which may be destroyed first.
struct DescriptorSet {
   struct Element {
      /// The descriptor of a buffer reaches to the end of the buffer, so that a dynamic offset can
      /// move `range` along it.
      device::Descriptor descriptor;
      uint64_t range = 0;
      Mapping mapping;
   };

   struct Binding {
      uint32_t number;
      bool is_dynamic;
      bool has_immutable_samplers;
      std::vector<Element> elements;
   };

   DescriptorSet(const DescriptorSetLayout& layout, uint32_t variable_count);

   /// How many dynamic offsets it takes.
   size_t dynamic_buffers() const;

   /// Makes its descriptors those of set number `set`, and adds their memory to `held`.
   void bind(uint32_t set, std::span<const uint32_t> dynamic_offsets, device::Bindings& to,
             std::vector<Mapping>& held) const;

   std::vector<Binding> bindings; ///< By rising number.
};

struct DescriptorPool {
   DescriptorPool(Device&, const VkDescriptorPoolCreateInfo&) {}

   Pool<DescriptorSet> sets;
};

struct DescriptorUpdateTemplate {
   DescriptorUpdateTemplate(Device&, const VkDescriptorUpdateTemplateCreateInfo& info)
      : entries(copy_of(info.pDescriptorUpdateEntries, info.descriptorUpdateEntryCount))
   {
   }

   std::vector<VkDescriptorUpdateTemplateEntry> entries;
};

} // namespace halfpipe::vulkan
