// The one queue, whose thread plays the GPU, and the objects by which the host waits for it.

#pragma once

#include "vulkan/api.h"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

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

   /// Ends every wait, now and later.
   void lose_device();

private:
   std::mutex mutex_;
   std::condition_variable changed_;
   bool lost_ = false;
};

struct Fence {
   Fence(Device&, const VkFenceCreateInfo& info)
      : signaled(info.flags & VK_FENCE_CREATE_SIGNALED_BIT)
   {
   }
   bool signaled;
};

struct Event {
   Event(Device&, const VkEventCreateInfo&) {}
   bool set = false;
};

/// A signal is submitted before its wait, and the one queue runs in order, so it needs no state.
struct Semaphore {
   Semaphore(Device&, const VkSemaphoreCreateInfo&) {}
};

struct Queue : Dispatchable {
   struct Submission {
      std::vector<CommandBuffer*> command_buffers;
      Fence* fence = nullptr;
   };

   explicit Queue(Device& device);
   ~Queue();

   VkResult submit(Submission submission);
   VkResult wait_until_idle();

private:
   void serve();
   void execute(const Submission& submission);

   Device& device_;
   std::vector<Submission> pending_; ///< These two are guarded by the device's monitor.
   size_t unfinished_ = 0;
   std::thread thread_;
};

} // namespace halfpipe::vulkan
