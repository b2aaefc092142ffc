#pragma once

#include <vulkan/vulkan.h>

namespace vk_compile {

struct Device {
   VkDevice handle = VK_NULL_HANDLE;
   VkPhysicalDeviceProperties properties{};
   bool has_statistics = false;
};

/// The driver's first device, with every feature that it has but robustness. It lives until the
/// process ends.
Device open_device();

} // namespace vk_compile
