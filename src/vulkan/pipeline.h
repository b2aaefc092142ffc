#pragma once

#include "execution/device/engine.h"
#include "halfpipe/compiler.h"
#include "vulkan/fixed_functions.h"
#include "vulkan/pipeline_cache.h"

#include <functional>

namespace halfpipe::vulkan {

struct ShaderModule : Object {
   ShaderModule(Device&, const VkShaderModuleCreateInfo& info)
      : words(copy_of(info.pCode, info.codeSize / 4))
   {
   }

   std::vector<uint32_t> words;
};

struct Pipeline : Object {
   Pipeline(Device& device, PipelineCache* cache, const VkComputePipelineCreateInfo& info);
   Pipeline(Device& device, PipelineCache* cache, const VkGraphicsPipelineCreateInfo& info);

   /// For the queue's thread only. It is made at the first use, which many pipelines never see.
   device::Engine& engine();

   FixedFunctions fixed_functions;
   std::string name; ///< In messages and captures.
   CompiledPipeline code;
   bool was_in_application_cache = false;

private:
   void build(const halfpipe::Pipeline& source, PipelineCache* cache, VkPipelineCreateFlags flags);
   CompiledPipeline cached(const Digest& key, PipelineCache* cache,
                           const std::function<CompiledPipeline()>& compile);

   Device& device_;
   std::unique_ptr<device::Engine> engine_;
};

} // namespace halfpipe::vulkan
