#include "vulkan/device.h"

#include "vulkan/dispatch.h"

#include <stdexcept>

namespace halfpipe::vulkan {
namespace {

/// Adds the names of those that are asked for.
void enable_features(const PhysicalDevice& physical, VkStructureType type, const void* booleans,
                     std::vector<std::string_view>& enabled)
{
   const auto* requested = static_cast<const VkBool32*>(booleans);
   for (const Feature& feature : features_in(type)) {
      if (!*requested++)
         continue;
      if (!physical.has(feature))
         refuse_feature(feature.name);
      enabled.push_back(feature.name);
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
      enable_features(physical, link->sType, link + 1, features);
   if (info.pEnabledFeatures)
      enable_features(physical, structure_type<VkPhysicalDeviceFeatures2>, info.pEnabledFeatures,
                      features);
}

bool Device::has_feature(std::string_view name) const
{
   return std::ranges::find(features, name) != features.end();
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
