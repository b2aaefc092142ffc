#include "vulkan/device.h"

#include "vulkan/dispatch.h"

#include <stdexcept>

namespace halfpipe::vulkan {
namespace {

void require_features(const PhysicalDevice& physical, VkStructureType type, const void* booleans)
{
   const auto* requested = static_cast<const VkBool32*>(booleans);
   for (const Feature& feature : features_in(type)) {
      if (*requested++ && !physical.has(feature))
         refuse_feature(feature.name);
   }
}

} // namespace

Device::Device(const PhysicalDevice& physical, const VkDeviceCreateInfo& info)
   : physical(physical), settings(Settings::from_environment(physical.gpu.id))
{
   const std::span names(info.ppEnabledExtensionNames, info.enabledExtensionCount);
   require_extensions(names, physical.extensions());
   extensions.assign(names.begin(), names.end());

   for (auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link; link = link->pNext)
      require_features(physical, link->sType, link + 1);
   const auto* chained = find_chained<VkPhysicalDeviceFeatures2>(info.pNext);
   if (const auto* core = chained ? &chained->features : info.pEnabledFeatures) {
      require_features(physical, structure_type<VkPhysicalDeviceFeatures2>, core);
      robust_buffer_access = core->robustBufferAccess;
   }
}

bool Device::has_extension(std::string_view name) const
{
   return std::ranges::find(extensions, name) != extensions.end();
}

VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info, VkDevice* device)
try {
   *device = new Device(*physical, *info);
   return VK_SUCCESS;
} catch (const std::runtime_error& error) {
   report(error.what());
   return VK_ERROR_INITIALIZATION_FAILED;
}

void GetDeviceQueue(VkDevice device, uint32_t, uint32_t, VkQueue* queue)
{
   *queue = &device->queue;
}

void GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* queue)
{
   *queue = info->flags ? nullptr : &device->queue;
}

VkResult DeviceWaitIdle(VkDevice device)
{
   return QueueWaitIdle(&device->queue);
}

void GetDeviceGroupPeerMemoryFeatures(VkDevice, uint32_t, uint32_t, uint32_t,
                                      VkPeerMemoryFeatureFlags* features)
{
   *features = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT | VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
               VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT | VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}

} // namespace halfpipe::vulkan
