// The life of command buffers, and the commands that bind things.

#include "vulkan/command_buffer.h"

#include "util/error.h"
#include "vulkan/descriptor_set.h"
#include "vulkan/device.h"
#include "vulkan/resources.h"

namespace halfpipe::vulkan {

BoundResources::BoundResources(const Execution& run, const BindPoint& point) : device_(run.device)
{
   bindings.push_constants.assign(run.push_constants.begin(), run.push_constants.end());
   bindings.addresses = &run.addresses;
   const std::lock_guard lock(device_.descriptor_mutex);
   for (uint32_t i = 0; i < point.sets.size(); ++i) {
      if (const auto& [set, dynamic_offsets] = point.sets[i]; set)
         set->bind(i, dynamic_offsets, bindings, held_);
   }
}

BoundResources::~BoundResources()
{
   // Under the lock, so that an update which finds the contents unshared comes after our reads.
   const std::lock_guard lock(device_.descriptor_mutex);
   held_.clear();
}

void CommandBuffer::record(Command command)
{
   commands.push_back(std::move(command));
}

void CommandBuffer::reset()
{
   commands.clear();
   result = VK_SUCCESS;
}

void CommandBuffer::execute(Device& device) const
{
   Execution run = {.device = device};
   device.monitor.change([&] { run.addresses = device.addresses; });
   for (const Command& command : commands)
      command(run);
}

VkResult AllocateCommandBuffers(VkDevice, const VkCommandBufferAllocateInfo* info,
                                VkCommandBuffer* out)
{
   info->commandPool->buffers.allocate({out, info->commandBufferCount},
                                       [](size_t) { return std::make_unique<CommandBuffer>(); });
   return VK_SUCCESS;
}

void FreeCommandBuffers(VkDevice, VkCommandPool pool, uint32_t count,
                        const VkCommandBuffer* buffers)
{
   pool->buffers.free({buffers, count});
}

VkResult ResetCommandPool(VkDevice, VkCommandPool pool, VkCommandPoolResetFlags)
{
   for (const auto& [buffer, owner] : pool->buffers)
      buffer->reset();
   return VK_SUCCESS;
}

VkResult ResetCommandBuffer(VkCommandBuffer commands, VkCommandBufferResetFlags)
{
   commands->reset();
   return VK_SUCCESS;
}

VkResult BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo*)
{
   return ResetCommandBuffer(commands, 0);
}

VkResult EndCommandBuffer(VkCommandBuffer commands)
{
   return commands->result;
}

void CmdExecuteCommands(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer* buffers)
{
   for (const CommandBuffer* secondary : std::span(buffers, count))
      std::ranges::copy(secondary->commands, std::back_inserter(commands->commands));
}

void CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
   commands->record([=](Execution& run) { run.bind_point(point).pipeline = pipeline; });
}

void CmdBindDescriptorSets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout,
                           uint32_t first, uint32_t count, const VkDescriptorSet* sets, uint32_t,
                           const uint32_t* offsets)
{
   for (uint32_t i = 0; i < count; ++i) {
      const BindPoint::Set bound = {sets[i], copy_of(offsets, sets[i]->dynamic_buffers())};
      offsets += bound.dynamic_offsets.size();
      commands->record([=](Execution& run) { run.bind_point(point).sets.at(first + i) = bound; });
   }
}

void CmdPushConstants(VkCommandBuffer commands, VkPipelineLayout, VkShaderStageFlags,
                      uint32_t offset, uint32_t size, const void* values)
{
   if (uint64_t{offset} + size > max_push_constant_bytes)
      fail("push constants end at byte {}, not {}", max_push_constant_bytes, offset + size);
   commands->record(
      [offset, bytes = copy_of(static_cast<const uint8_t*>(values), size)](Execution& run) {
         std::ranges::copy(bytes, run.push_constants.begin() + offset);
      });
}

void CmdBindVertexBuffers2(VkCommandBuffer commands, uint32_t first, uint32_t count,
                           const VkBuffer* buffers, const VkDeviceSize* offsets,
                           const VkDeviceSize* sizes, const VkDeviceSize* strides)
{
   for (uint32_t i = 0; i < count; ++i) {
      const device::Memory memory =
         memory_of(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
      commands->record([=](Execution& run) { run.vertex_buffers.at(first + i) = memory; });
      if (strides)
         commands->record([=, stride = strides[i]](Execution& run) {
            run.dynamic.strides.at(first + i) = stride;
         });
   }
}

void CmdBindVertexBuffers(VkCommandBuffer commands, uint32_t first, uint32_t count,
                          const VkBuffer* buffers, const VkDeviceSize* offsets)
{
   CmdBindVertexBuffers2(commands, first, count, buffers, offsets, nullptr, nullptr);
}

void CmdBindIndexBuffer2KHR(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                            VkDeviceSize size, VkIndexType type)
{
   const uint32_t bytes = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
   const device::IndexBuffer indices = {memory_of(buffer, offset, size), bytes};
   commands->record([=](Execution& run) { run.index_buffer = indices; });
}

void CmdBindIndexBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                        VkIndexType type)
{
   CmdBindIndexBuffer2KHR(commands, buffer, offset, VK_WHOLE_SIZE, type);
}

} // namespace halfpipe::vulkan
