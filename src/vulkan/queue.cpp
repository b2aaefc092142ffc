#include "vulkan/queue.h"

#include "execution/device/fault.h"
#include "vulkan/command_buffer.h"
#include "vulkan/device.h"
#include "vulkan/dispatch.h"

#include <cfenv>
#include <csignal>

namespace halfpipe::vulkan {
namespace {

void set_event(Device& device, Event& event, bool value)
{
   device.monitor.change([&] { event.set = value; });
}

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

} // namespace

VkResult Monitor::wait(uint64_t nanoseconds, const std::function<bool()>& condition)
{
   std::unique_lock lock(mutex_);
   const auto over = [&] { return lost_ || condition(); };
   // A century does not overflow the clock.
   constexpr uint64_t longest = uint64_t{1} << 62;
   const bool in_time =
      nanoseconds
         ? changed_.wait_for(lock, std::chrono::nanoseconds(std::min(nanoseconds, longest)), over)
         : over();
   return lost_ ? VK_ERROR_DEVICE_LOST : in_time ? VK_SUCCESS : VK_TIMEOUT;
}

void Monitor::lose_device()
{
   change([&] { lost_ = true; });
}

Queue::Queue(Device& device) : device_(device)
{
   const SignalsBlocked blocked;
   thread_ = std::thread([this] { serve(); });
}

Queue::~Queue()
{
   device_.monitor.lose_device();
   thread_.join();
}

VkResult Queue::submit(Submission submission)
{
   device_.monitor.change([&] {
      pending_.push_back(std::move(submission));
      ++unfinished_;
   });
   return device_.monitor.wait(0, [] { return true; });
}

VkResult Queue::wait_until_idle()
{
   return device_.monitor.wait(Monitor::forever, [&] { return unfinished_ == 0; });
}

void Queue::serve()
try {
   // A thread inherits the application's rounding mode, and the simulator needs the default.
   std::fesetenv(FE_DFL_ENV);
   Monitor& monitor = device_.monitor;
   while (monitor.wait(Monitor::forever, [&] { return !pending_.empty(); }) == VK_SUCCESS) {
      std::vector<Submission> batch;
      monitor.change([&] { batch.swap(pending_); });
      for (const Submission& submission : batch)
         execute(submission);
   }
} catch (const device::Fault& fault) {
   // A fault in the simulator loses the device, as one on hardware does.
   const bool is_endless = fault.cause == device::Fault::Cause::Endless;
   report(fault.what() + std::string(is_endless ? " (see HALFPIPE_STEP_LIMIT)" : ""));
   device_.monitor.lose_device();
} catch (...) {
   result_of_exception();
   device_.monitor.lose_device();
}

void Queue::execute(const Submission& submission)
{
   for (const CommandBuffer* command_buffer : submission.command_buffers)
      command_buffer->execute(device_);
   device_.monitor.change([&] {
      if (submission.fence)
         submission.fence->signaled = true;
      --unfinished_;
   });
}

VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence)
{
   Queue::Submission submission = {.fence = fence};
   for (const VkSubmitInfo& info : std::span(infos, count)) {
      std::copy_n(info.pCommandBuffers, info.commandBufferCount,
                  std::back_inserter(submission.command_buffers));
   }
   return queue->submit(std::move(submission));
}

VkResult QueueWaitIdle(VkQueue queue)
{
   return queue->wait_until_idle();
}

VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
                       uint64_t timeout)
{
   return device->monitor.wait(timeout, [&] {
      const auto signaled = std::ranges::count(fences, fences + count, true, &Fence::signaled);
      return signaled >= (all ? count : 1);
   });
}

VkResult GetFenceStatus(VkDevice device, VkFence fence)
{
   const VkResult result = WaitForFences(device, 1, &fence, true, 0);
   return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult ResetFences(VkDevice device, uint32_t count, const VkFence* fences)
{
   device->monitor.change([&] {
      for (Fence* fence : std::span(fences, count))
         fence->signaled = false;
   });
   return VK_SUCCESS;
}

VkResult GetEventStatus(VkDevice device, VkEvent event)
{
   switch (device->monitor.wait(0, [&] { return event->set; })) {
   case VK_SUCCESS: return VK_EVENT_SET;
   case VK_TIMEOUT: return VK_EVENT_RESET;
   default: return VK_ERROR_DEVICE_LOST;
   }
}

VkResult SetEvent(VkDevice device, VkEvent event)
{
   set_event(*device, *event, true);
   return VK_SUCCESS;
}

VkResult ResetEvent(VkDevice device, VkEvent event)
{
   set_event(*device, *event, false);
   return VK_SUCCESS;
}

void CmdSetEvent(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags)
{
   commands->record([=](Execution& run) { set_event(run.device, *event, true); });
}

void CmdResetEvent(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags)
{
   commands->record([=](Execution& run) { set_event(run.device, *event, false); });
}

void CmdWaitEvents(VkCommandBuffer commands, uint32_t count, const VkEvent* events,
                   VkPipelineStageFlags, VkPipelineStageFlags, uint32_t, const VkMemoryBarrier*,
                   uint32_t, const VkBufferMemoryBarrier*, uint32_t, const VkImageMemoryBarrier*)
{
   commands->record([events = copy_of(events, count)](Execution& run) {
      const auto all_set = [&] { return std::ranges::all_of(events, &Event::set); };
      if (const VkResult result = run.device.monitor.wait(Monitor::forever, all_set))
         throw Failure{result};
   });
}

} // namespace halfpipe::vulkan
