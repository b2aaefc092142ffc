// A graphics pipeline's state outside its shaders, part of which commands may set.

#pragma once

#include "execution/device/state.h"
#include "vulkan/api.h"

namespace halfpipe::vulkan {

struct Execution;

class FixedFunctions {
public:
   FixedFunctions() = default;
   explicit FixedFunctions(const VkGraphicsPipelineCreateInfo& info);

   /// With the dynamic state, the vertex buffers and the render area filled in.
   device::GraphicsState state_at_draw(const Execution& run) const;

   uint32_t samples = 1;

private:
   struct AttributeSource {
      uint32_t binding;
      uint32_t offset;
   };

   bool is_dynamic(VkDynamicState state) const { return dynamic_ >> state & 1; }
   void read_vertex_input(const VkPipelineVertexInputStateCreateInfo& info);
   void read_viewports(const VkPipelineViewportStateCreateInfo& info);
   void read_multisample(const VkPipelineMultisampleStateCreateInfo& info);
   void take_dynamic(const device::GraphicsState& from, device::GraphicsState& to) const;

   device::GraphicsState state_;
   std::vector<AttributeSource> sources_; ///< For each of the state's attributes.
   uint32_t dynamic_ = 0;                 ///< A bit for each VkDynamicState.
};

} // namespace halfpipe::vulkan
