// Turns on shaderFloat16 for an application that has not asked for it.

#pragma once

#include "layer/chain.h"

namespace halfpipe::layer {

/// An instance of Vulkan 1.0 needs an extension before a device can be asked about the feature.
void prepare_for_float16(VkInstanceCreateInfo& info, Arena& arena);

/// Returns false, and leaves the meaning of `info` as it is, if the feature cannot be had.
bool enable_float16(VkInstance instance, PFN_vkGetInstanceProcAddr get_address,
                    VkPhysicalDevice physical, VkDeviceCreateInfo& info, Arena& arena);

} // namespace halfpipe::layer
