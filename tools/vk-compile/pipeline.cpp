#include "pipeline.h"

#include <fstream>

namespace vk_compile {
namespace {

std::vector<uint32_t> read_words(const std::filesystem::path& path)
{
   std::vector<uint32_t> words(std::filesystem::file_size(path) / sizeof(uint32_t));
   std::ifstream in(path, std::ios::binary);
   if (!in.read(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t)))
      throw std::runtime_error("cannot read " + path.string());
   return words;
}

/// One more than the greatest key.
uint32_t extent(const auto& map)
{
   return map.empty() ? 0 : map.rbegin()->first + 1;
}

} // namespace

PreparedPipeline::PreparedPipeline(const Device& device, const PipelineFiles& source)
   : device_(device.handle)
{
   for (const auto& [bit, path] : source.files) {
      Stage& stage = stages_.emplace_back(Stage{bit, read_words(path), {}});
      stage.entry = reflect(stage, io_);
   }
   if (!is_compute() && stages_[0].bit != VK_SHADER_STAGE_VERTEX_BIT)
      throw std::runtime_error("no vertex shader");
   if (source.files.contains(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) !=
       source.files.contains(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT))
      throw std::runtime_error("only one of the two tessellation shaders");
   create_layout(device.properties.limits);
   if (!is_compute()) {
      create_render_pass();
      describe_vertex_input();
   }
}

VkPipeline PreparedPipeline::compile(VkPipelineCreateFlags flags, Cleanup& scope) const
{
   std::vector<VkPipelineShaderStageCreateInfo> stages;
   for (const Stage& stage : stages_) {
      VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                    .codeSize = stage.code.size() * sizeof(uint32_t),
                                    .pCode = stage.code.data()};
      VkShaderModule module;
      check(vkCreateShaderModule(device_, &info, nullptr, &module), "vkCreateShaderModule");
      scope.add([this, module] { vkDestroyShaderModule(device_, module, nullptr); });
      stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                        .stage = stage.bit,
                        .module = module,
                        .pName = stage.entry.c_str()});
   }
   VkPipeline pipeline =
      is_compute() ? create_compute(flags, stages[0]) : create_graphics(flags, stages);
   scope.add([this, pipeline] { vkDestroyPipeline(device_, pipeline, nullptr); });
   return pipeline;
}

void PreparedPipeline::create_layout(const VkPhysicalDeviceLimits& limits)
{
   if (extent(io_.sets) > limits.maxBoundDescriptorSets)
      throw std::runtime_error("too many descriptor sets");
   if (io_.push.size > limits.maxPushConstantsSize)
      throw std::runtime_error("too many push constants");
   std::vector<VkDescriptorSetLayout> sets(extent(io_.sets));
   for (uint32_t i = 0; i < sets.size(); ++i) {
      std::vector<VkDescriptorSetLayoutBinding> bindings;
      for (const auto& [number, binding] : io_.sets[i])
         bindings.push_back(binding);
      VkDescriptorSetLayoutCreateInfo info{.sType =
                                              VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = count(bindings),
                                           .pBindings = bindings.data()};
      check(vkCreateDescriptorSetLayout(device_, &info, nullptr, &sets[i]),
            "vkCreateDescriptorSetLayout");
      cleanup_.add([this, set = sets[i]] { vkDestroyDescriptorSetLayout(device_, set, nullptr); });
   }
   VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                   .setLayoutCount = count(sets),
                                   .pSetLayouts = sets.data(),
                                   .pushConstantRangeCount = io_.push.size ? 1u : 0u,
                                   .pPushConstantRanges = &io_.push};
   check(vkCreatePipelineLayout(device_, &info, nullptr, &layout_), "vkCreatePipelineLayout");
   cleanup_.add([this] { vkDestroyPipelineLayout(device_, layout_, nullptr); });
}

void PreparedPipeline::create_render_pass()
{
   std::vector<VkAttachmentDescription> attachments;
   auto attach = [&](VkFormat format) {
      attachments.push_back({.format = format,
                             .samples = VK_SAMPLE_COUNT_1_BIT,
                             .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                             .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
      return VkAttachmentReference{count(attachments) - 1, VK_IMAGE_LAYOUT_GENERAL};
   };
   auto attach_all = [&](const std::map<uint32_t, Slot>& slots) {
      constexpr VkFormat formats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SINT,
                                      VK_FORMAT_R8G8B8A8_UINT};
      std::vector<VkAttachmentReference> references(extent(slots), {VK_ATTACHMENT_UNUSED});
      for (const auto& [index, slot] : slots)
         references[index] = attach(formats[static_cast<size_t>(slot.numeric)]);
      return references;
   };
   const auto colors = attach_all(io_.colors);
   const auto inputs = attach_all(io_.input_attachments);
   const auto depth = attach(VK_FORMAT_D32_SFLOAT_S8_UINT);
   VkSubpassDescription subpass{.inputAttachmentCount = count(inputs),
                                .pInputAttachments = inputs.data(),
                                .colorAttachmentCount = count(colors),
                                .pColorAttachments = colors.data(),
                                .pDepthStencilAttachment = &depth};
   VkRenderPassCreateInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                               .attachmentCount = count(attachments),
                               .pAttachments = attachments.data(),
                               .subpassCount = 1,
                               .pSubpasses = &subpass};
   check(vkCreateRenderPass(device_, &info, nullptr, &render_pass_), "vkCreateRenderPass");
   cleanup_.add([this] { vkDestroyRenderPass(device_, render_pass_, nullptr); });
   blends_.assign(colors.size(), {.colorWriteMask = 0xf});
}

void PreparedPipeline::describe_vertex_input()
{
   constexpr VkFormat formats[3][4] = {{VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT,
                                        VK_FORMAT_R32G32B32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT},
                                       {VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT,
                                        VK_FORMAT_R32G32B32_SINT, VK_FORMAT_R32G32B32A32_SINT},
                                       {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT,
                                        VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32A32_UINT}};
   for (const auto& [location, slot] : io_.attributes) {
      if (slot.components < 1 || slot.components > 4)
         throw std::runtime_error("unsupported vertex input");
      attributes_.push_back({location, 0,
                             formats[static_cast<size_t>(slot.numeric)][slot.components - 1],
                             vertex_buffer_.stride});
      vertex_buffer_.stride += 4 * slot.components;
   }
}

VkPipeline PreparedPipeline::create_compute(VkPipelineCreateFlags flags,
                                            const VkPipelineShaderStageCreateInfo& stage) const
{
   VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                    .flags = flags,
                                    .stage = stage,
                                    .layout = layout_};
   VkPipeline pipeline;
   check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
         "vkCreateComputePipelines");
   return pipeline;
}

VkPipeline
PreparedPipeline::create_graphics(VkPipelineCreateFlags flags,
                                  const std::vector<VkPipelineShaderStageCreateInfo>& stages) const
{
   VkPipelineVertexInputStateCreateInfo vertex{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = attributes_.empty() ? 0u : 1u,
      .pVertexBindingDescriptions = &vertex_buffer_,
      .vertexAttributeDescriptionCount = count(attributes_),
      .pVertexAttributeDescriptions = attributes_.data()};
   VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = io_.topology};
   VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = io_.patch_vertices};
   VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .scissorCount = 1};
   VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
   VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
   VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = VK_TRUE,
      .depthWriteEnable = VK_TRUE,
      .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
   VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = count(blends_),
      .pAttachments = blends_.data()};
   const VkDynamicState dynamic_states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
   VkPipelineDynamicStateCreateInfo dynamic{.sType =
                                               VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                            .dynamicStateCount = std::size(dynamic_states),
                                            .pDynamicStates = dynamic_states};
   VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                     .flags = flags,
                                     .stageCount = count(stages),
                                     .pStages = stages.data(),
                                     .pVertexInputState = &vertex,
                                     .pInputAssemblyState = &assembly,
                                     .pTessellationState =
                                        io_.patch_vertices ? &tessellation : nullptr,
                                     .pViewportState = &viewport,
                                     .pRasterizationState = &raster,
                                     .pMultisampleState = &multisample,
                                     .pDepthStencilState = &depth,
                                     .pColorBlendState = &blend,
                                     .pDynamicState = &dynamic,
                                     .layout = layout_,
                                     .renderPass = render_pass_};
   VkPipeline pipeline;
   check(vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
         "vkCreateGraphicsPipelines");
   return pipeline;
}

} // namespace vk_compile
