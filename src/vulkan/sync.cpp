#include "vulkan/sync.h"

#include "vulkan/command_buffer.h"
#include "vulkan/device.h"

namespace halfpipe::vulkan {
namespace {

void set_event(Device& device, Event& event, bool value)
{
   device.monitor.change([&] { event.set = value; });
}

void record_wait(CommandBuffer& commands, std::vector<VkEvent> events)
{
   commands.record([events = std::move(events)](Execution& run) {
      run.device.monitor.wait_or_throw([&] { return std::ranges::all_of(events, &Event::set); });
   });
}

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

void Monitor::wait_or_throw(const std::function<bool()>& condition)
{
   if (const VkResult result = wait(forever, condition))
      throw Failure{result};
}

Semaphore::Semaphore(Device&, const VkSemaphoreCreateInfo& info)
{
   if (const auto* type = find_chained<VkSemaphoreTypeCreateInfo>(info.pNext)) {
      is_timeline = type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
      value = type->initialValue;
   }
}

VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t* value)
{
   return device->monitor.wait(0, [&] {
      *value = semaphore->value;
      return true;
   });
}

VkResult SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo* info)
{
   device->monitor.change([&] { info->semaphore->value = info->value; });
   return VK_SUCCESS;
}

VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout)
{
   return device->monitor.wait(timeout, [&] {
      uint32_t reached = 0;
      for (uint32_t i = 0; i < info->semaphoreCount; ++i)
         reached += info->pSemaphores[i]->value >= info->pValues[i];
      return reached >= (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT ? 1 : info->semaphoreCount);
   });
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
   record_wait(*commands, copy_of(events, count));
}

void CmdSetEvent2(VkCommandBuffer commands, VkEvent event, const VkDependencyInfo*)
{
   CmdSetEvent(commands, event, 0);
}

void CmdResetEvent2(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags2)
{
   CmdResetEvent(commands, event, 0);
}

void CmdWaitEvents2(VkCommandBuffer commands, uint32_t count, const VkEvent* events,
                    const VkDependencyInfo*)
{
   record_wait(*commands, copy_of(events, count));
}

} // namespace halfpipe::vulkan
