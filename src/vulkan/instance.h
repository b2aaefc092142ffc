#pragma once

#include "adreno/isa/gpu.h"
#include "vulkan/api.h"
#include "vulkan/settings.h"

namespace halfpipe::vulkan {

struct Feature;

constexpr uint32_t api_version = VK_MAKE_API_VERSION(0, 1, 3, VK_HEADER_VERSION);

/// There is one, and it never changes: properties.cpp and formats.cpp describe it.
struct PhysicalDevice : Dispatchable, Object {
   const isa::GpuInfo& gpu = isa::gpu_info(gpu_from_environment());
   const VkPhysicalDeviceType type = device_type_from_environment();
   uint32_t requested_minor_version = 0; ///< Of Vulkan, by the application.
   /// wgpu hides a device whose conformance version is 0, and wgpu-native has no switch for that.
   /// Vulkan 1.1 has no such version, so wgpu gets 1.1, with all the later features as extensions.
   bool is_for_wgpu = false;

   /// The model's number in hexadecimal digits, such as 0x660.
   uint32_t id() const;
   bool has(const Feature& feature) const;
   std::vector<VkExtensionProperties> extensions() const;
};

struct Instance : Dispatchable, Object {
   PhysicalDevice physical_device;
};

} // namespace halfpipe::vulkan
