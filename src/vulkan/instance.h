#pragma once

#include "vulkan/api.h"

namespace halfpipe::vulkan {

constexpr uint32_t api_version = VK_MAKE_API_VERSION(0, 1, 1, VK_HEADER_VERSION);

/// There is one, and it never changes: properties.cpp and formats.cpp describe it.
struct PhysicalDevice : Dispatchable {};

struct Instance : Dispatchable {
   PhysicalDevice physical_device;
};

} // namespace halfpipe::vulkan
