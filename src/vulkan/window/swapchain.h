#pragma once

#include "vulkan/resources.h"
#include "vulkan/window/surface.h"

#include <deque>

namespace halfpipe::vulkan {

struct Swapchain : Object {
   Swapchain(Device& device, const VkSwapchainCreateInfoKHR& info);
   Swapchain(const Swapchain&) = delete;
   /// Waits for the frames that are yet to be shown.
   ~Swapchain();

   /// The image is idle when this returns, so a semaphore has nothing to wait for.
   VkResult acquire(uint64_t timeout, Fence* fence, uint32_t& index);
   /// Has the queue show the image, after all that was submitted before.
   VkResult present(Queue& queue, uint32_t index);

   std::deque<DeviceMemory> memories;
   std::deque<Image> images;

private:
   /// Whether the images still have the size of the window.
   VkResult status() const;
   void show(uint32_t index);

   Device& device_;
   const Surface& surface_;
   // These two are guarded by the device's monitor.
   std::deque<uint32_t> idle_; ///< The one that was shown longest ago is first.
   unsigned presenting_ = 0;
};

} // namespace halfpipe::vulkan
