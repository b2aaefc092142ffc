// Turns on shaderFloat16 for an application that has not asked for it.

#pragma once

#include "layer/chain.h"

namespace halfpipe::layer {

/// An instance of Vulkan 1.0 needs an extension before a device can be asked about the feature.
void prepare_for_float16(VkInstanceCreateInfo& info, Arena& arena);

/// The next layer's commands that say what a device has.
struct DeviceQueries {
   PFN_vkEnumerateDeviceExtensionProperties enumerate_extensions;
   PFN_vkGetPhysicalDeviceFeatures2 get_features; ///< May be null.
};

/// Returns false, and leaves the meaning of `info` as it is, if the feature cannot be had.
bool enable_float16(const DeviceQueries& queries, VkPhysicalDevice physical,
                    VkDeviceCreateInfo& info, Arena& arena);

} // namespace halfpipe::layer
