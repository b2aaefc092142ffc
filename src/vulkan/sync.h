// The objects by which the host and the queue wait for each other.

#pragma once

#include "vulkan/api.h"

#include <condition_variable>
#include <functional>
#include <mutex>

namespace halfpipe::vulkan {

/// Guards everything that both the host and the queue's thread change.
class Monitor {
public:
   static constexpr uint64_t forever = UINT64_MAX;

   /// Runs `action` under the lock, and then wakes those who wait.
   template <typename Action>
   void change(Action action)
   {
      const std::lock_guard lock(mutex_);
      action();
      changed_.notify_all();
   }

   /// Gives VK_SUCCESS once `condition` holds, or else VK_TIMEOUT or VK_ERROR_DEVICE_LOST.
   VkResult wait(uint64_t nanoseconds, const std::function<bool()>& condition);

   /// For the queue's thread. Waits for ever, and throws a Failure if the device is lost.
   void wait_or_throw(const std::function<bool()>& condition);

   /// Ends every wait, now and later.
   void lose_device();

private:
   std::mutex mutex_;
   std::condition_variable changed_;
   bool lost_ = false;
};

struct Fence : Object {
   Fence(Device&, const VkFenceCreateInfo& info)
      : signaled(info.flags & VK_FENCE_CREATE_SIGNALED_BIT)
   {
   }
   bool signaled;
};

struct Event : Object {
   Event(Device&, const VkEventCreateInfo&) {}
   bool set = false;
};

/// A binary one needs no state: its signal is submitted before its wait, and the one queue runs in
/// order.
struct Semaphore : Object {
   Semaphore(Device&, const VkSemaphoreCreateInfo& info);

   bool is_timeline = false;
   uint64_t value = 0;
};

} // namespace halfpipe::vulkan
