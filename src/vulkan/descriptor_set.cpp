#include "vulkan/descriptor_set.h"

#include "inputs/vulkan_state.h"
#include "vulkan/device_limits.h"
#include "vulkan/resources.h"

namespace halfpipe::vulkan {
namespace {

/// To the compiler, an inline block is one uniform buffer.
DescriptorBinding for_compiler(uint32_t set, const DescriptorSetLayout::Binding& binding)
{
   if (is_inline(binding.type))
      return {set, binding.number, DescriptorType::UniformBuffer, 1};
   return {set, binding.number, static_cast<DescriptorType>(binding.type), binding.count};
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
      for (const DescriptorSetLayout::Binding& binding : info.pSetLayouts[set]->bindings)
         layout.bindings.push_back(for_compiler(set, binding));
   }
   for (const auto& range : std::span(info.pPushConstantRanges, info.pushConstantRangeCount))
      layout.push_constant_bytes = std::max(layout.push_constant_bytes, range.offset + range.size);
}

DescriptorSet::DescriptorSet(const DescriptorSetLayout& layout, uint32_t variable_count)
{
   for (const DescriptorSetLayout::Binding& binding : layout.bindings) {
      const uint32_t count = binding.has_variable_count ? variable_count : binding.count;
      auto contents = std::make_shared<Contents>();
      if (is_inline(binding.type)) {
         contents->bytes.resize(count);
      } else {
         contents->descriptors.resize(count);
         contents->backings.resize(count);
      }
      const std::vector<device::Sampler>& samplers = binding.immutable_samplers;
      for (size_t i = 0; i < std::min<size_t>(samplers.size(), count); ++i)
         contents->descriptors[i].sampler = samplers[i];
      bindings.push_back(
         {binding.number, binding.type, count, !samplers.empty(), std::move(contents)});
   }
}

DescriptorSet::Contents& DescriptorSet::Binding::contents_to_change()
{
   if (contents.use_count() > 1)
      contents = std::make_shared<Contents>(*contents);
   return *contents;
}

size_t DescriptorSet::dynamic_buffers() const
{
   size_t count = 0;
   for (const Binding& binding : bindings)
      count += is_dynamic(binding.type) ? binding.count : 0;
   return count;
}

void DescriptorSet::bind(uint32_t set, std::span<const uint32_t> dynamic_offsets,
                         device::Bindings& to, std::vector<std::shared_ptr<void>>& held) const
{
   auto offset = dynamic_offsets.begin();
   for (const Binding& binding : bindings) {
      held.push_back(binding.contents);
      auto& [descriptors, backings, bytes] = *binding.contents;
      if (is_inline(binding.type)) {
         to.at(set, binding.number).buffer = {bytes.data(), bytes.size()};
      } else if (is_dynamic(binding.type)) {
         for (uint32_t i = 0; i < binding.count; ++i)
            to.at(set, binding.number, i).buffer =
               backings[i].rest.slice(*offset++, descriptors[i].buffer.size);
      } else {
         to.borrow(set, binding.number, descriptors);
      }
   }
}

void GetDescriptorSetLayoutSupport(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                   VkDescriptorSetLayoutSupport* out)
{
   uint64_t total = 0;
   const VkDescriptorSetLayoutBinding* variable = nullptr;
   for (uint32_t i = 0; i < info->bindingCount; ++i) {
      const VkDescriptorSetLayoutBinding& binding = info->pBindings[i];
      total += is_inline(binding.descriptorType) ? 1 : binding.descriptorCount;
      if (has_variable_count(*info, i))
         variable = &binding;
   }
   out->supported = total <= max_descriptors;
   auto* most = find_chained<VkDescriptorSetVariableDescriptorCountLayoutSupport>(out->pNext);
   if (!most)
      return;
   if (!variable || !out->supported)
      most->maxVariableDescriptorCount = 0;
   else if (is_inline(variable->descriptorType))
      most->maxVariableDescriptorCount = max_inline_block_bytes;
   else
      most->maxVariableDescriptorCount = max_descriptors - total + variable->descriptorCount;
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

} // namespace halfpipe::vulkan
