// Where presented frames go.

#pragma once

#include "execution/device/image.h"
#include "vulkan/api.h"

namespace halfpipe::vulkan {

struct Surface : Object {
   virtual ~Surface() = default;

   /// Whether it can show four bytes a pixel.
   virtual bool is_supported() const = 0;
   /// Nothing if it takes the size of its swapchain. Throws a Failure if its window is gone.
   virtual std::optional<VkExtent2D> extent() const = 0;
   /// Shows the first layer, whose bytes are blue, green, red and alpha.
   virtual void show(const device::Image& frame) const = 0;
};

} // namespace halfpipe::vulkan
