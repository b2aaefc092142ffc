// Makes pipelines: from a cache, or by the compiler.

#include "vulkan/pipeline.h"

#include "adreno/isa/disassemble.h"
#include "adreno/isa/gpu.h"
#include "adreno/isa/statistics.h"
#include "execution/simulator/runtime/engine.h"
#include "inputs/fossilize/capture.h"
#include "inputs/vulkan_state.h"
#include "util/error.h"
#include "vulkan/descriptor_set.h"
#include "vulkan/device.h"
#include "vulkan/dispatch.h"
#include "vulkan/render_pass.h"

#include <cstdio>

namespace halfpipe::vulkan {
namespace {

StageSource stage_source(const VkPipelineShaderStageCreateInfo& info)
{
   StageSource source = {inputs::to_stage(info.stage), info.module->words, info.pName};
   if (const VkSpecializationInfo* given = info.pSpecializationInfo) {
      const std::span data(static_cast<const uint8_t*>(given->pData), given->dataSize);
      for (const auto& [id, offset, size] : std::span(given->pMapEntries, given->mapEntryCount))
         source.specialization.push_back(inputs::to_spec_constant(id, data, offset, size));
   }
   return source;
}

inputs::OutputState output_state(const VkGraphicsPipelineCreateInfo& info, const Subpass& subpass)
{
   const VkPipelineMultisampleStateCreateInfo& multisample = *info.pMultisampleState;
   inputs::OutputState state = {subpass.color_mask(), multisample.alphaToCoverageEnable != 0,
                                static_cast<uint32_t>(multisample.rasterizationSamples),
                                multisample.sampleShadingEnable ? multisample.minSampleShading : 0};
   if (state.color_attachments & 1) {
      if (const auto& first = info.pColorBlendState->pAttachments[0]; first.blendEnable) {
         state.blend_factors = {first.srcColorBlendFactor, first.dstColorBlendFactor,
                                first.srcAlphaBlendFactor, first.dstAlphaBlendFactor};
      }
   }
   return state;
}

halfpipe::Pipeline graphics_source(const VkGraphicsPipelineCreateInfo& info)
{
   const bool rasterizes = !info.pRasterizationState->rasterizerDiscardEnable;
   const Subpass& subpass = info.renderPass->subpasses.at(info.subpass);
   halfpipe::Pipeline source = {
      .key = {.multiview = inputs::is_multiview(subpass.view_mask, info.flags)}};
   for (const VkPipelineShaderStageCreateInfo& stage : std::span(info.pStages, info.stageCount)) {
      if (rasterizes || stage.stage != VK_SHADER_STAGE_FRAGMENT_BIT)
         source.stages.push_back(stage_source(stage));
   }
   if (rasterizes)
      inputs::apply(output_state(info, subpass), source.key);
   return source;
}

CompiledPipeline run_compiler(const halfpipe::Pipeline& source, const Options& options,
                              const std::string& name)
{
   Result<CompiledPipeline> result = compile(source, options);
   if (result.value)
      return std::move(*result.value);
   for (const auto& [file, line, message, unsupported] : result.diagnostics) {
      const std::string where = line ? fmt::format("{}:{}: ", file, line) : "";
      report(fmt::format("pipeline {}: {}{}", name, where, message));
   }
   throw Failure{result.out_of_memory ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_UNKNOWN};
}

void print(const CompiledPipeline& code, const Settings& settings, const std::string& name)
{
   std::string text;
   for (const Program& program : code.programs) {
      if (settings.options.keep_ir != KeepIr::None)
         text += program.ir;
      if (settings.print_assembly)
         text += isa::listing(name, program, isa::gpu_info(code.gpu).generation);
      if (settings.print_statistics)
         text += isa::shader_db_line(name, program) + '\n';
   }
   std::fputs(text.c_str(), stderr); // At once, since other threads may print too.
}

/// Looks in the application's cache and then on disk, and fills both.
template <typename Compile>
CompiledPipeline cached(const Digest& key, PipelineCache* cache, DiskCache& disk, Compile compile)
{
   if (auto code = open_entry(cache ? cache->find(key) : "", key))
      return std::move(*code);

   std::string entry = disk.find(key);
   std::optional<CompiledPipeline> code = open_entry(entry, key);
   if (!code) {
      code = compile();
      entry = make_entry(*code, key);
      disk.insert(key, entry);
   }
   if (cache)
      cache->insert(key, std::move(entry));
   return std::move(*code);
}

CompiledPipeline build(Device& device, PipelineCache* cache, halfpipe::Pipeline source,
                       const PipelineLayout& layout, VkPipelineCreateFlags flags)
{
   const Settings& settings = device.settings;
   source.layout = layout.layout;
   source.key.update_after_bind_sets = layout.update_after_bind_sets;
   source.key.robust_buffer_access = device.robust_buffer_access;
   source.key.dispatch_base = flags & VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
   Options options = settings.options;
   if (flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)
      options.keep_ir = std::max(options.keep_ir, KeepIr::Final);

   const uint64_t hash = fossilize::hash_of(source);
   const std::string name = fmt::format("{:016x}", hash);
   // First, so that a pipeline which stops the compiler is there to be replayed.
   if (!settings.capture_folder.empty()) {
      try {
         fossilize::capture(source, hash, settings.capture_folder);
      } catch (const Error& error) {
         report(fmt::format("HALFPIPE_CAPTURE: {}: {}", error.file, error.what()));
      }
   }

   const auto compile = [&] {
      if (flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
         throw Failure{VK_PIPELINE_COMPILE_REQUIRED};
      return run_compiler(source, options, name);
   };
   CompiledPipeline code =
      settings.use_caches ? cached(key_digest(source, options), cache, device.disk_cache, compile)
                          : compile();
   print(code, settings, name);
   return code;
}

template <typename Info>
VkResult create_pipelines(Device& device, PipelineCache* cache, std::span<const Info> infos,
                          VkPipeline* out)
{
   std::fill_n(out, infos.size(), nullptr);
   VkResult result = VK_SUCCESS;
   for (size_t i = 0; i < infos.size(); ++i) {
      try {
         out[i] = new Pipeline(device, cache, infos[i]);
      } catch (...) {
         // An error outranks VK_PIPELINE_COMPILE_REQUIRED.
         const VkResult failure = result_of_exception();
         result = result < 0 ? result : failure;
         if (infos[i].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            break;
      }
   }
   return result;
}

} // namespace

Pipeline::Pipeline(Device& device, PipelineCache* cache, const VkComputePipelineCreateInfo& info)
   : code(build(device, cache, {{stage_source(info.stage)}}, *info.layout, info.flags)),
     device_(device)
{
}

Pipeline::Pipeline(Device& device, PipelineCache* cache, const VkGraphicsPipelineCreateInfo& info)
   : fixed_functions(info),
     code(build(device, cache, graphics_source(info), *info.layout, info.flags)), device_(device)
{
}

device::Engine& Pipeline::engine()
{
   const Settings& settings = device_.settings;
   if (!engine_) {
      engine_ = runtime::make_engine(
         code, {.check_binning = settings.check_binning, .step_limit = settings.step_limit});
   }
   return *engine_;
}

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos, VkPipeline* out)
{
   return create_pipelines(*device, cache, std::span(infos, count), out);
}

VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkGraphicsPipelineCreateInfo* infos, VkPipeline* out)
{
   return create_pipelines(*device, cache, std::span(infos, count), out);
}

} // namespace halfpipe::vulkan
