#pragma once

#include "vulkan/api.h"

namespace halfpipe::vulkan {

/// The data lies in the objects, so that it goes when they do.
struct PrivateDataSlot : Object {
   PrivateDataSlot(Device& device, const VkPrivateDataSlotCreateInfo&);

   const uint64_t id; ///< Unlike its address, no later slot has it.
};

} // namespace halfpipe::vulkan
