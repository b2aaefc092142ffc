// The instance, and what its physical device has: extensions, features, queues and memory.

#include "vulkan/instance.h"

#include "execution/device/format.h"
#include "vulkan/device_limits.h"
#include "vulkan/dispatch.h"

#include <array>
#include <stdexcept>

namespace halfpipe::vulkan {
namespace {

using namespace std::string_view_literals;

constexpr VkQueueFamilyProperties queue_families[] = {{
   .queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
   .queueCount = 1,
   .timestampValidBits = 64,
   .minImageTransferGranularity = {1, 1, 1},
}};

/// Of the features and extensions that the driver has, those that some GPUs or builds lack.
bool is_lacking(const isa::GpuInfo& gpu, std::string_view name)
{
   if (name == VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME || name == "shaderBufferInt64Atomics")
      return !gpu.has_64bit_atomics;
   if (name == "textureCompressionASTC_LDR")
      return !device::format_numbered(VK_FORMAT_ASTC_4x4_UNORM_BLOCK);
   return !gpu.has_16bit_storage &&
          (name == VK_KHR_16BIT_STORAGE_EXTENSION_NAME || name == "storageBuffer16BitAccess" ||
           name == "uniformAndStorageBuffer16BitAccess" || name == "storagePushConstant16" ||
           name == "storageInputOutput16");
}

void write_features(const PhysicalDevice& device, VkStructureType type, void* booleans)
{
   std::ranges::transform(features_in(type), static_cast<VkBool32*>(booleans),
                          [&](const Feature& feature) { return device.has(feature); });
}

} // namespace

uint32_t PhysicalDevice::id() const
{
   uint32_t id = 0;
   for (const char letter : std::string_view(gpu.name)) {
      if (letter >= '0' && letter <= '9')
         id = 16 * id + (letter - '0');
   }
   return id;
}

bool PhysicalDevice::has(const Feature& feature) const
{
   return feature.supported && !is_lacking(gpu, feature.name);
}

std::vector<VkExtensionProperties> PhysicalDevice::extensions() const
{
   std::vector<VkExtensionProperties> all(device_extensions.begin(), device_extensions.end());
   std::erase_if(all, [&](const VkExtensionProperties& extension) {
      const std::string_view name = extension.extensionName;
      return is_lacking(gpu, name) ||
             (is_for_wgpu && name == VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME);
   });
   return all;
}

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

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char* layer,
                                            uint32_t* count, VkExtensionProperties* out)
{
   return layer ? VK_ERROR_LAYER_NOT_PRESENT : enumerate(device->extensions(), count, out);
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, VkInstance* instance)
try {
   require_extensions({info->ppEnabledExtensionNames, info->enabledExtensionCount},
                      instance_extensions);
   *instance = new Instance;
   if (const VkApplicationInfo* application = info->pApplicationInfo) {
      PhysicalDevice& device = (*instance)->physical_device;
      device.requested_minor_version = VK_API_VERSION_MINOR(application->apiVersion);
      device.is_for_wgpu = application->pEngineName && application->pEngineName == "wgpu-hal"sv;
   }
   return VK_SUCCESS;
} catch (const std::runtime_error& error) {
   report(error.what());
   return VK_ERROR_INITIALIZATION_FAILED;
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

void GetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features)
{
   for (auto* link = reinterpret_cast<VkBaseOutStructure*>(features); link; link = link->pNext)
      write_features(*device, link->sType, link + 1);
}

void GetPhysicalDeviceFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures* features)
{
   write_features(*device, structure_type<VkPhysicalDeviceFeatures2>, features);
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

VkResult GetPhysicalDeviceToolProperties(VkPhysicalDevice, uint32_t* count,
                                         VkPhysicalDeviceToolProperties*)
{
   *count = 0;
   return VK_SUCCESS;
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
