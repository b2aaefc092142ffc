#include "vulkan/fixed_functions.h"

#include "util/error.h"
#include "vulkan/command_buffer.h"
#include "vulkan/render_pass.h"
#include "vulkan/resources.h"

namespace halfpipe::vulkan {
namespace {

void set_viewport(device::Viewport& to, const VkViewport& from)
{
   to = {from.x, from.y, from.width, from.height, from.minDepth, from.maxDepth, to.scissor};
}

device::RasterState raster_state(const VkPipelineRasterizationStateCreateInfo& info)
{
   device::RasterState raster = {.cull_mode = static_cast<device::CullMode>(info.cullMode),
                                 .front_face = static_cast<device::FrontFace>(info.frontFace),
                                 .depth_clamp = info.depthClampEnable != 0,
                                 .discard = info.rasterizerDiscardEnable != 0,
                                 .line_width = info.lineWidth};
   if (info.depthBiasEnable) {
      raster.depth_bias = {info.depthBiasConstantFactor, info.depthBiasSlopeFactor,
                           info.depthBiasClamp};
   }
   return raster;
}

device::StencilState stencil_state(const VkStencilOpState& face)
{
   return {.fail = static_cast<device::StencilOp>(face.failOp),
           .pass = static_cast<device::StencilOp>(face.passOp),
           .depth_fail = static_cast<device::StencilOp>(face.depthFailOp),
           .compare_op = static_cast<device::CompareOp>(face.compareOp),
           .compare_mask = static_cast<uint8_t>(face.compareMask),
           .write_mask = static_cast<uint8_t>(face.writeMask),
           .reference = static_cast<uint8_t>(face.reference)};
}

device::DepthStencilState depth_stencil_state(const VkPipelineDepthStencilStateCreateInfo& info)
{
   return {.depth_test = info.depthTestEnable != 0,
           .depth_write = info.depthWriteEnable != 0,
           .depth_compare_op = static_cast<device::CompareOp>(info.depthCompareOp),
           .bounds_test = info.depthBoundsTestEnable != 0,
           .min_bound = info.minDepthBounds,
           .max_bound = info.maxDepthBounds,
           .stencil_test = info.stencilTestEnable != 0,
           .front = stencil_state(info.front),
           .back = stencil_state(info.back)};
}

device::BlendEquation equation(VkBlendFactor source, VkBlendFactor destination, VkBlendOp op)
{
   return {static_cast<device::BlendFactor>(source), static_cast<device::BlendFactor>(destination),
           static_cast<device::BlendOp>(op)};
}

void read_blending(const VkPipelineColorBlendStateCreateInfo& info, device::GraphicsState& state)
{
   for (uint32_t i = 0; i < info.attachmentCount; ++i) {
      const VkPipelineColorBlendAttachmentState& a = info.pAttachments[i];
      state.blend.at(i) = {
         .enabled = a.blendEnable != 0,
         .color = equation(a.srcColorBlendFactor, a.dstColorBlendFactor, a.colorBlendOp),
         .alpha = equation(a.srcAlphaBlendFactor, a.dstAlphaBlendFactor, a.alphaBlendOp),
         .write_mask = static_cast<uint8_t>(a.colorWriteMask)};
   }
   state.blend_constants = std::to_array(info.blendConstants);
}

void record_stencil(CommandBuffer& commands, VkStencilFaceFlags faces,
                    uint8_t device::StencilState::*field, uint8_t value)
{
   commands.record([=](Execution& run) {
      if (faces & VK_STENCIL_FACE_FRONT_BIT)
         run.dynamic.depth_stencil.front.*field = value;
      if (faces & VK_STENCIL_FACE_BACK_BIT)
         run.dynamic.depth_stencil.back.*field = value;
   });
}

} // namespace

FixedFunctions::FixedFunctions(const VkGraphicsPipelineCreateInfo& info)
{
   if (const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState) {
      for (VkDynamicState state : std::span(dynamic->pDynamicStates, dynamic->dynamicStateCount)) {
         if (state > VK_DYNAMIC_STATE_STENCIL_REFERENCE)
            unsupported("VkDynamicState {} is not supported", static_cast<int>(state));
         dynamic_ |= 1u << state;
      }
   }
   if (!info.pRasterizationState->depthBiasEnable)
      dynamic_ &= ~(1u << VK_DYNAMIC_STATE_DEPTH_BIAS);

   read_vertex_input(*info.pVertexInputState);
   if (info.pInputAssemblyState->topology > VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN)
      unsupported("patches and primitives with adjacency are not supported");
   state_.topology = static_cast<device::Topology>(info.pInputAssemblyState->topology);
   state_.primitive_restart = info.pInputAssemblyState->primitiveRestartEnable;
   state_.raster = raster_state(*info.pRasterizationState);

   // The pointers to state that has no effect may dangle.
   if (state_.raster.discard)
      return;
   read_viewports(*info.pViewportState);
   read_multisample(*info.pMultisampleState);
   const Subpass& subpass = info.renderPass->subpasses.at(info.subpass);
   if (subpass.depth_stencil != VK_ATTACHMENT_UNUSED)
      state_.depth_stencil = depth_stencil_state(*info.pDepthStencilState);
   if (subpass.color_mask())
      read_blending(*info.pColorBlendState, state_);
}

void FixedFunctions::read_vertex_input(const VkPipelineVertexInputStateCreateInfo& info)
{
   std::array<VkVertexInputBindingDescription, max_vertex_buffers> bindings{};
   for (auto& b : std::span(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount))
      bindings.at(b.binding) = b;
   for (const VkVertexInputAttributeDescription& attribute :
        std::span(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount)) {
      const VkVertexInputBindingDescription& binding = bindings.at(attribute.binding);
      state_.attributes.push_back(
         {.location = attribute.location,
          .format = to_format(attribute.format),
          .stride = binding.stride,
          .per_instance = binding.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE});
      sources_.push_back({attribute.binding, attribute.offset});
   }
}

void FixedFunctions::read_viewports(const VkPipelineViewportStateCreateInfo& info)
{
   state_.viewports.resize(info.viewportCount);
   for (uint32_t i = 0; i < info.viewportCount; ++i) {
      if (!is_dynamic(VK_DYNAMIC_STATE_VIEWPORT))
         set_viewport(state_.viewports[i], info.pViewports[i]);
      if (!is_dynamic(VK_DYNAMIC_STATE_SCISSOR))
         state_.viewports[i].scissor = to_rect(info.pScissors[i]);
   }
}

void FixedFunctions::read_multisample(const VkPipelineMultisampleStateCreateInfo& info)
{
   samples = info.rasterizationSamples;
   if (info.pSampleMask)
      state_.raster.sample_mask = *info.pSampleMask;
   state_.raster.alpha_to_coverage = info.alphaToCoverageEnable;
   state_.raster.alpha_to_one = info.alphaToOneEnable;
}

void FixedFunctions::take_dynamic(const device::GraphicsState& from,
                                  device::GraphicsState& to) const
{
   const auto take = [&](VkDynamicState which, auto& field, const auto& value) {
      if (is_dynamic(which))
         field = value;
   };
   for (size_t i = 0; i < to.viewports.size(); ++i) {
      std::optional<device::Rect> scissor = to.viewports[i].scissor;
      take(VK_DYNAMIC_STATE_SCISSOR, scissor, from.viewports.at(i).scissor);
      take(VK_DYNAMIC_STATE_VIEWPORT, to.viewports[i], from.viewports.at(i));
      to.viewports[i].scissor = scissor;
   }
   take(VK_DYNAMIC_STATE_LINE_WIDTH, to.raster.line_width, from.raster.line_width);
   take(VK_DYNAMIC_STATE_DEPTH_BIAS, to.raster.depth_bias, from.raster.depth_bias);
   take(VK_DYNAMIC_STATE_BLEND_CONSTANTS, to.blend_constants, from.blend_constants);
   take(VK_DYNAMIC_STATE_DEPTH_BOUNDS, to.depth_stencil.min_bound, from.depth_stencil.min_bound);
   take(VK_DYNAMIC_STATE_DEPTH_BOUNDS, to.depth_stencil.max_bound, from.depth_stencil.max_bound);
   for (const auto face : {&device::DepthStencilState::front, &device::DepthStencilState::back}) {
      device::StencilState& stencil = to.depth_stencil.*face;
      const device::StencilState& set = from.depth_stencil.*face;
      take(VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, stencil.compare_mask, set.compare_mask);
      take(VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, stencil.write_mask, set.write_mask);
      take(VK_DYNAMIC_STATE_STENCIL_REFERENCE, stencil.reference, set.reference);
   }
}

device::GraphicsState FixedFunctions::state_at_draw(const Execution& run) const
{
   device::GraphicsState state = state_;
   take_dynamic(run.dynamic, state);
   for (device::Viewport& viewport : state.viewports)
      viewport.scissor = run.rendering.area.intersection(viewport.scissor);
   for (size_t i = 0; i < sources_.size(); ++i)
      state.attributes[i].data = run.vertex_buffers[sources_[i].binding].slice(sources_[i].offset);
   return state;
}

void CmdSetViewport(VkCommandBuffer commands, uint32_t first, uint32_t count,
                    const VkViewport* viewports)
{
   commands->record([first, viewports = copy_of(viewports, count)](Execution& run) {
      for (size_t i = 0; i < viewports.size(); ++i)
         set_viewport(run.dynamic.viewports.at(first + i), viewports[i]);
   });
}

void CmdSetScissor(VkCommandBuffer commands, uint32_t first, uint32_t count, const VkRect2D* rects)
{
   commands->record([first, rects = copy_of(rects, count)](Execution& run) {
      for (size_t i = 0; i < rects.size(); ++i)
         run.dynamic.viewports.at(first + i).scissor = to_rect(rects[i]);
   });
}

void CmdSetLineWidth(VkCommandBuffer commands, float width)
{
   commands->record([=](Execution& run) { run.dynamic.raster.line_width = width; });
}

void CmdSetDepthBias(VkCommandBuffer commands, float constant, float clamp, float slope)
{
   commands->record([=](Execution& run) {
      run.dynamic.raster.depth_bias = {constant, slope, clamp};
   });
}

void CmdSetBlendConstants(VkCommandBuffer commands, const float constants[4])
{
   const std::array values = {constants[0], constants[1], constants[2], constants[3]};
   commands->record([=](Execution& run) { run.dynamic.blend_constants = values; });
}

void CmdSetDepthBounds(VkCommandBuffer commands, float min, float max)
{
   commands->record([=](Execution& run) {
      run.dynamic.depth_stencil.min_bound = min;
      run.dynamic.depth_stencil.max_bound = max;
   });
}

void CmdSetStencilCompareMask(VkCommandBuffer commands, VkStencilFaceFlags faces, uint32_t mask)
{
   record_stencil(*commands, faces, &device::StencilState::compare_mask, mask);
}

void CmdSetStencilWriteMask(VkCommandBuffer commands, VkStencilFaceFlags faces, uint32_t mask)
{
   record_stencil(*commands, faces, &device::StencilState::write_mask, mask);
}

void CmdSetStencilReference(VkCommandBuffer commands, VkStencilFaceFlags faces, uint32_t reference)
{
   record_stencil(*commands, faces, &device::StencilState::reference, reference);
}

} // namespace halfpipe::vulkan
