#include "pipeline/pipeline.h"

#include "adreno/compiler/backend.h"
#include "adreno/isa/gpu.h"
#include "compiler/nir/validate.h"
#include "compiler/spirv/reader.h"
#include "pipeline/layout.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::pipeline {
namespace {

Stage stage_of(const nir::Shader& shader)
{
   return shader.info.stage;
}

void check_stages(std::span<const nir::Shader> shaders)
{
   if (shaders.empty())
      fail("the pipeline has no stage");
   if (std::ranges::adjacent_find(shaders, {}, stage_of) != shaders.end())
      fail("the pipeline has two shaders for one stage");
   if (shaders.size() > 1 && stage_of(shaders.back()) == Stage::Compute)
      fail("a compute shader cannot share a pipeline with another stage");
}

void check_key(const PipelineKey& key)
{
   if (key.subgroup_size != 0 && key.subgroup_size != 64 && key.subgroup_size != 128)
      unsupported("a subgroup size of {}: the Adreno has 64 and 128", key.subgroup_size);
}

void check_workgroup(const nir::ShaderInfo& info, const isa::GpuInfo& gpu)
{
   const auto [x, y, z] = info.workgroup_size;
   if (double(x) * y * z > gpu.max_workgroup_invocations)
      unsupported("a workgroup of {} x {} x {}: the {} has at most {} invocations", x, y, z,
                  gpu.product_name, gpu.max_workgroup_invocations);
   if (info.shared_bytes > gpu.shared_memory_bytes)
      unsupported("{} bytes of shared memory: the {} has {}", info.shared_bytes, gpu.product_name,
                  gpu.shared_memory_bytes);
}

void forbid_inexact_rewrites(nir::Shader& shader)
{
   for (uint32_t i = 0; i < shader.num_values(); ++i) {
      nir::Flags& flags = shader[nir::Value(i)].flags;
      flags = flags.without(nir::float_freedoms | nir::Flag::Relaxed);
   }
   shader.options.mediump_16bit_alu = false;
   shader.options.narrow_everything = false;
}

Unit make_unit(std::vector<nir::Shader> shaders, const PipelineLayout& layout,
               const PipelineKey& key, const Options& options, Fidelity fidelity)
{
   std::ranges::sort(shaders, {}, stage_of);
   check_stages(shaders);
   check_key(key);
   check_workgroup(shaders[0].info, isa::gpu_info(options.gpu));
   if (fidelity == Fidelity::Exact)
      std::ranges::for_each(shaders, forbid_inexact_rewrites);
   return {std::move(shaders), place_descriptors(layout), key, options, fidelity};
}

nir::Shader read_stage(const StageSource& source, const nir::Options& options, Fidelity fidelity)
{
   // The builder would use the source's freedoms before they can be taken away.
   using Style = nir::Builder::Style;
   nir::Shader shader =
      spirv::read(source, options, fidelity == Fidelity::Fast ? Style::Simplify : Style::Verbatim);
   try {
      nir::validate(shader);
   } catch (const Error& error) {
      throw Error(fmt::format("the module is not valid: {}", error.what()), source.name);
   }
   return shader;
}

} // namespace

nir::Options nir_options(const Options& options)
{
   const isa::GpuInfo& gpu = isa::gpu_info(options.gpu);
   return {.target_name = gpu.product_name,
           .mediump_16bit_alu = options.mediump_16bit_alu,
           .preserve_mediump = options.preserve_mediump,
           .narrow_everything = options.stress.narrow_everything,
           .has_16bit_storage = gpu.has_16bit_storage,
           .has_subgroups = gpu.has_subgroup_shuffles};
}

Unit read(const Pipeline& pipeline, const Options& options, Fidelity fidelity)
{
   std::vector<nir::Shader> shaders;
   shaders.reserve(pipeline.stages.size());
   for (const StageSource& source : pipeline.stages)
      shaders.push_back(read_stage(source, nir_options(options), fidelity));
   return make_unit(std::move(shaders), pipeline.layout, pipeline.key, options, fidelity);
}

Unit adopt(std::vector<nir::Shader> shaders, const PipelineKey& key, const Options& options,
           Fidelity fidelity)
{
   const PipelineLayout layout = declared_layout(shaders);
   return make_unit(std::move(shaders), layout, key, options, fidelity);
}

CompiledPipeline generate_code(const Unit& unit)
{
   check_workgroup(unit.shaders[0].info, isa::gpu_info(unit.options.gpu));
   return {unit.options.gpu, adreno::compile(unit.shaders, unit.options), unit.descriptors};
}

} // namespace halfpipe::pipeline
