#include "compiler/clc/clc.h"
#include "compiler/spirv/kernel.h"
#include "compiler/spirv/reflect.h"
#include "inputs/languages.h"
#include "inputs/specialize.h"
#include "pipeline/layout.h"

#include <memory>

namespace halfpipe::inputs {
namespace {

/// The module of a source that holds OpenCL kernels, or nothing.
std::vector<uint32_t> kernel_module(const SourceFile& source, const SourceOptions& options)
{
   if (source.language == Language::OpenCl)
      return clc::compile(source.content, source.path,
                          {options.defines, options.include_folders, options.opencl_version});
   if (stage_of(source.path))
      return {};
   std::vector<uint32_t> words = spirv_words(source);
   return spirv::is_kernel_module(words) ? words : std::vector<uint32_t>();
}

} // namespace

std::vector<PipelineInput> kernels_in(const std::string& name, const SourceFile& source,
                                      const SourceOptions& options)
{
   const auto module =
      std::make_shared<const std::vector<uint32_t>>(kernel_module(source, options));
   if (module->empty())
      return {};
   std::vector<PipelineInput> kernels;
   for (const spirv::EntryPoint& entry : spirv::entry_points(*module)) {
      const auto load = [module, name, entry, &options] {
         LoadedPipeline loaded;
         loaded.pipeline.stages = {
            {Stage::Compute, loaded.modules.emplace_back(*module), entry.name, {}, name}};
         loaded.pipeline.key.kernel_workgroup_size = options.kernel_workgroup_size;
         specialize(loaded.pipeline.stages, options.specialization);
         loaded.pipeline.layout = pipeline::default_layout(loaded.pipeline.stages);
         return loaded;
      };
      if (options.entry_point.empty() || options.entry_point == entry.name)
         kernels.push_back({name + ':' + entry.name, load});
   }
   if (kernels.empty())
      fail("it has no kernel named '{}'", options.entry_point);
   return kernels;
}

} // namespace halfpipe::inputs
