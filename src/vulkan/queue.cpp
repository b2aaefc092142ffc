#include "vulkan/queue.h"

#include "vulkan/command_buffer.h"
#include "vulkan/device.h"
#include "vulkan/dispatch.h"

#include <cfenv>
#include <csignal>

namespace halfpipe::vulkan {
namespace {

/// Blocks all signals in the threads that start while it lives. An application may block a signal
/// in all of its own threads and then wait for it. If ours received that signal, it would kill the
/// process.
class SignalsBlocked {
public:
   SignalsBlocked()
   {
      sigset_t all;
      sigfillset(&all);
      for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP})
         sigdelset(&all, fault);
      pthread_sigmask(SIG_BLOCK, &all, &before_);
   }
   SignalsBlocked(const SignalsBlocked&) = delete;
   ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
   sigset_t before_;
};

/// One VkSubmitInfo, without its binary semaphores.
struct Batch {
   struct TimePoint {
      Semaphore* timeline;
      uint64_t value;
   };

   std::vector<TimePoint> waits;
   std::vector<const CommandBuffer*> command_buffers;
   std::vector<TimePoint> signals;
};

/// `values` may be null if there is no timeline among the semaphores.
std::vector<Batch::TimePoint> time_points(std::span<const VkSemaphore> semaphores,
                                          const uint64_t* values)
{
   std::vector<Batch::TimePoint> points;
   for (size_t i = 0; values && i < semaphores.size(); ++i) {
      if (semaphores[i]->is_timeline)
         points.push_back({semaphores[i], values[i]});
   }
   return points;
}

std::vector<Batch::TimePoint> time_points(std::span<const VkSemaphoreSubmitInfo> infos)
{
   std::vector<Batch::TimePoint> points;
   for (const VkSemaphoreSubmitInfo& info : infos) {
      if (info.semaphore->is_timeline)
         points.push_back({info.semaphore, info.value});
   }
   return points;
}

Batch batch_of(const VkSubmitInfo& info)
{
   const auto* values = find_chained<VkTimelineSemaphoreSubmitInfo>(info.pNext);
   return {time_points({info.pWaitSemaphores, info.waitSemaphoreCount},
                       values ? values->pWaitSemaphoreValues : nullptr),
           {info.pCommandBuffers, info.pCommandBuffers + info.commandBufferCount},
           time_points({info.pSignalSemaphores, info.signalSemaphoreCount},
                       values ? values->pSignalSemaphoreValues : nullptr)};
}

Batch batch_of(const VkSubmitInfo2& info)
{
   Batch batch = {.waits = time_points({info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount}),
                  .signals =
                     time_points({info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount})};
   for (const auto& each : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
      batch.command_buffers.push_back(each.commandBuffer);
   return batch;
}

void execute(const Batch& batch, Device& device)
{
   for (const Batch::TimePoint& point : batch.waits)
      device.monitor.wait_or_throw([&] { return point.timeline->value >= point.value; });
   for (const CommandBuffer* command_buffer : batch.command_buffers)
      command_buffer->execute(device);
   device.monitor.change([&] {
      for (const Batch::TimePoint& point : batch.signals)
         point.timeline->value = point.value;
   });
}

template <typename Info>
VkResult submit(Queue& queue, std::span<const Info> infos, Fence* fence)
{
   std::vector<Batch> batches;
   batches.reserve(infos.size());
   for (const Info& info : infos)
      batches.push_back(batch_of(info));
   return queue.submit([&device = queue.device, batches = std::move(batches), fence] {
      for (const Batch& batch : batches)
         execute(batch, device);
      if (fence)
         device.monitor.change([&] { fence->signaled = true; });
   });
}

} // namespace

Queue::Queue(Device& device) : device(device)
{
   const SignalsBlocked blocked;
   thread_ = std::thread([this] { serve(); });
}

Queue::~Queue()
{
   device.monitor.lose_device();
   thread_.join();
}

VkResult Queue::submit(Task task)
{
   device.monitor.change([&] {
      pending_.push_back(std::move(task));
      ++unfinished_;
   });
   return device.monitor.wait(0, [] { return true; });
}

VkResult Queue::wait_until_idle()
{
   return device.monitor.wait(Monitor::forever, [&] { return unfinished_ == 0; });
}

void Queue::serve()
try {
   // A thread inherits the application's rounding mode, and the simulator needs the default.
   std::fesetenv(FE_DFL_ENV);
   Monitor& monitor = device.monitor;
   while (monitor.wait(Monitor::forever, [&] { return !pending_.empty(); }) == VK_SUCCESS) {
      std::vector<Task> tasks;
      monitor.change([&] { tasks.swap(pending_); });
      for (const Task& task : tasks) {
         task();
         monitor.change([&] { --unfinished_; });
      }
   }
} catch (...) {
   // A fault in the simulator loses the device, as one on hardware does.
   result_of_exception();
   device.monitor.lose_device();
}

VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence)
{
   return submit(*queue, std::span(infos, count), fence);
}

VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos, VkFence fence)
{
   return submit(*queue, std::span(infos, count), fence);
}

VkResult QueueWaitIdle(VkQueue queue)
{
   return queue->wait_until_idle();
}

} // namespace halfpipe::vulkan
