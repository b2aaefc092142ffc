// The instance, and what its physical device has: extensions, features, queues and memory.

#include "vulkan/instance.h"

#include "vulkan/device_limits.h"
#include "vulkan/dispatch.h"

#include <array>

namespace halfpipe::vulkan {
namespace {

constexpr VkQueueFamilyProperties queue_families[] = {{
   .queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
   .queueCount = 1,
   .timestampValidBits = 64,
   .minImageTransferGranularity = {1, 1, 1},
}};

} // namespace

VkResult EnumerateInstanceVersion(uint32_t* version)
{
   *version = api_version;
   return VK_SUCCESS;
}

VkResult EnumerateInstanceLayerProperties(uint32_t* count, VkLayerProperties*)
{
   *count = 0;
   return VK_SUCCESS;
}

VkResult EnumerateDeviceLayerProperties(VkPhysicalDevice, uint32_t* count, VkLayerProperties* out)
{
   return EnumerateInstanceLayerProperties(count, out);
}

VkResult EnumerateInstanceExtensionProperties(const char* layer, uint32_t* count,
                                              VkExtensionProperties* out)
{
   return layer ? VK_ERROR_LAYER_NOT_PRESENT : enumerate(instance_extensions, count, out);
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice, const char* layer, uint32_t* count,
                                            VkExtensionProperties* out)
{
   return layer ? VK_ERROR_LAYER_NOT_PRESENT : enumerate(device_extensions, count, out);
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, VkInstance* instance)
{
   require_extensions({info->ppEnabledExtensionNames, info->enabledExtensionCount},
                      instance_extensions);
   *instance = new Instance;
   return VK_SUCCESS;
}

VkResult EnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* out)
{
   return enumerate(std::array{&instance->physical_device}, count, out);
}

VkResult EnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t* count,
                                       VkPhysicalDeviceGroupProperties* out)
{
   return enumerate(std::array{&instance->physical_device}, count, out,
                    [](VkPhysicalDeviceGroupProperties& group, VkPhysicalDevice device) {
                       group = {group.sType, group.pNext, 1, {device}, false};
                    });
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice, VkPhysicalDeviceFeatures2* features)
{
   for (auto* link = reinterpret_cast<VkBaseOutStructure*>(features); link; link = link->pNext) {
      std::ranges::transform(features_in(link->sType), reinterpret_cast<VkBool32*>(link + 1),
                             &Feature::supported);
   }
}

void GetPhysicalDeviceFeatures(VkPhysicalDevice, VkPhysicalDeviceFeatures* features)
{
   std::ranges::transform(features_in(structure_type<VkPhysicalDeviceFeatures2>),
                          reinterpret_cast<VkBool32*>(features), &Feature::supported);
}

void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice, uint32_t* count,
                                            VkQueueFamilyProperties* out)
{
   enumerate(queue_families, count, out);
}

void GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice, uint32_t* count,
                                             VkQueueFamilyProperties2* out)
{
   enumerate(queue_families, count, out,
             [](auto& to, const auto& family) { to.queueFamilyProperties = family; });
}

void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties* out)
{
   constexpr VkMemoryPropertyFlags flags =
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
   *out = {.memoryTypeCount = 1,
           .memoryTypes = {{flags, 0}},
           .memoryHeapCount = 1,
           .memoryHeaps = {{heap_bytes, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice device,
                                        VkPhysicalDeviceMemoryProperties2* out)
{
   GetPhysicalDeviceMemoryProperties(device, &out->memoryProperties);
}

// No kind of handle can be exported or imported.

void GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice,
                                               const VkPhysicalDeviceExternalBufferInfo*,
                                               VkExternalBufferProperties* out)
{
   *out = {out->sType, out->pNext};
}

void GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice,
                                              const VkPhysicalDeviceExternalFenceInfo*,
                                              VkExternalFenceProperties* out)
{
   *out = {out->sType, out->pNext};
}

void GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice,
                                                  const VkPhysicalDeviceExternalSemaphoreInfo*,
                                                  VkExternalSemaphoreProperties* out)
{
   *out = {out->sType, out->pNext};
}

} // namespace halfpipe::vulkan
