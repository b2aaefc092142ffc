// A command buffer is a list of closures, which the queue's thread runs on an Execution.

#pragma once

#include "execution/device/draw.h"
#include "vulkan/device_limits.h"

#include <functional>

namespace halfpipe::vulkan {

/// Running totals, of which a query takes the difference.
struct Counters {
   uint64_t samples_passed = 0;
   uint64_t input_vertices = 0;
   uint64_t primitives = 0;
   uint64_t vertex_invocations = 0;
   uint64_t fragment_invocations = 0;
   uint64_t compute_invocations = 0;
};

/// What is bound for draws, or for dispatches.
struct BindPoint {
   struct Set {
      const DescriptorSet* set = nullptr;
      std::vector<uint32_t> dynamic_offsets;
   };

   Pipeline* pipeline = nullptr;
   std::array<Set, max_descriptor_sets> sets;
};

/// Where in a render pass the commands are.
struct RenderPassInstance {
   const RenderPass* pass = nullptr;
   const Framebuffer* framebuffer = nullptr;
   device::Rect area;
   std::vector<VkClearValue> clear_values;
   uint32_t subpass = 0;
   uint32_t view_mask = 0;      ///< Of the subpass; 0 without multiview.
   device::Framebuffer targets; ///< Of the subpass.
};

/// The state of one run of a primary command buffer.
struct Execution {
   BindPoint& bind_point(VkPipelineBindPoint point)
   {
      return point == VK_PIPELINE_BIND_POINT_COMPUTE ? compute : graphics;
   }

   /// Sets are read only now, so every descriptor may be updated after it is bound.
   device::Bindings bindings(const BindPoint& point);

   Device& device;
   device::AddressSpace addresses; ///< A copy, since the host may allocate meanwhile.
   BindPoint graphics;
   BindPoint compute;
   std::array<uint8_t, max_push_constant_bytes> push_constants{};
   std::array<device::Memory, max_vertex_buffers> vertex_buffers;
   device::IndexBuffer index_buffer;
   /// Only what the vkCmdSet commands reach is used.
   device::GraphicsState dynamic = {.viewports = std::vector<device::Viewport>(max_viewports)};
   RenderPassInstance rendering;
   Counters counters;
   std::vector<Mapping> held; ///< What the latest bindings reach.
};

struct CommandBuffer : Dispatchable {
   using Command = std::function<void(Execution&)>;

   void record(Command command);
   void reset();
   void execute(Device& device) const;

   std::vector<Command> commands;
   VkResult result = VK_SUCCESS; ///< What went wrong while recording, for vkEndCommandBuffer.
};

struct CommandPool {
   CommandPool(Device&, const VkCommandPoolCreateInfo&) {}

   Pool<CommandBuffer> buffers;
};

} // namespace halfpipe::vulkan
