// The one queue, whose thread plays the GPU.

#pragma once

#include "vulkan/sync.h"

#include <thread>

namespace halfpipe::vulkan {

struct Queue : Dispatchable, Object {
   using Task = std::function<void()>;

   explicit Queue(Device& device);
   ~Queue();

   /// Tasks run in order. One that throws loses the device.
   VkResult submit(Task task);
   VkResult wait_until_idle();

   Device& device;

private:
   void serve();

   std::vector<Task> pending_; ///< These two are guarded by the device's monitor.
   size_t unfinished_ = 0;
   std::thread thread_;
};

} // namespace halfpipe::vulkan
