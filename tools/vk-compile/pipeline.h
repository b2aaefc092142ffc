// A pipeline with plain state: default specialization constants, triangle lists, 32-bit vertex
// attributes, one RGBA8 attachment (UNORM, SINT or UINT) for each fragment output, a depth-stencil
// attachment, no blending, one sample and one view. With tessellation the input is patches of as
// many vertices as the control shader puts out. With only a geometry shader it is a list of the
// primitives which that shader takes.

#pragma once

#include "calls.h"
#include "device.h"
#include "reflect.h"

#include <filesystem>

namespace vk_compile {

struct PipelineFiles {
   std::string name;
   std::map<VkShaderStageFlagBits, std::filesystem::path> files;
};

/// Everything that a pipeline needs before it can be compiled, made once and outside the timing.
class PreparedPipeline {
public:
   PreparedPipeline(const Device& device, const PipelineFiles& source);

   /// The pipeline lives as long as `scope`.
   VkPipeline compile(VkPipelineCreateFlags flags, Cleanup& scope) const;

private:
   bool is_compute() const { return stages_[0].bit == VK_SHADER_STAGE_COMPUTE_BIT; }
   void create_layout(const VkPhysicalDeviceLimits& limits);
   void create_render_pass();
   void describe_vertex_input();
   VkPipeline create_compute(VkPipelineCreateFlags flags,
                             const VkPipelineShaderStageCreateInfo& stage) const;
   VkPipeline create_graphics(VkPipelineCreateFlags flags,
                              const std::vector<VkPipelineShaderStageCreateInfo>& stages) const;

   VkDevice device_;
   std::vector<Stage> stages_;
   Interface io_;
   VkPipelineLayout layout_ = VK_NULL_HANDLE;
   VkRenderPass render_pass_ = VK_NULL_HANDLE;
   VkVertexInputBindingDescription vertex_buffer_{};
   std::vector<VkVertexInputAttributeDescription> attributes_;
   std::vector<VkPipelineColorBlendAttachmentState> blends_;
   Cleanup cleanup_;
};

} // namespace vk_compile
