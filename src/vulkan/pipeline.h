#pragma once

#include "execution/device/engine.h"
#include "halfpipe/compiler.h"
#include "vulkan/fixed_functions.h"
#include "vulkan/pipeline_cache.h"

namespace halfpipe::vulkan {

struct ShaderModule {
   ShaderModule(Device&, const VkShaderModuleCreateInfo& info)
      : words(copy_of(info.pCode, info.codeSize / 4))
   {
   }

   std::vector<uint32_t> words;
};

struct Pipeline {
   Pipeline(Device& device, PipelineCache* cache, const VkComputePipelineCreateInfo& info);
   Pipeline(Device& device, PipelineCache* cache, const VkGraphicsPipelineCreateInfo& info);

   /// For the queue's thread only. It is made at the first use, which many pipelines never see.
   device::Engine& engine();

   FixedFunctions fixed_functions;
   CompiledPipeline code;

private:
   const Device& device_;
   std::unique_ptr<device::Engine> engine_;
};

} // namespace halfpipe::vulkan
