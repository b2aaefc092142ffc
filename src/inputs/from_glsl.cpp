#include "compiler/glsl/assemble.h"
#include "inputs/languages.h"
#include "inputs/other_languages.h"
#include "inputs/shader_test.h"
#include "inputs/specialize.h"
#include "pipeline/layout.h"

#include <algorithm>

namespace halfpipe::inputs {
namespace {

/// Called while `error` is being handled.
[[noreturn]] void rethrow_with_advice(const Error& error, std::span<const SourceFile> sources)
{
   for (const SourceFile& source : sources) {
      if (const auto advice = advice_on_other_language(source.path, source.content))
         throw Error(fmt::format("{}; {}", error.what(), *advice), error.file, error.line);
   }
   throw;
}

glsl::Options glsl_options_of(const SourceOptions& options)
{
   return {.dialect = options.dialect,
           .defines = options.defines,
           .include_folders = options.include_folders};
}

glsl::Program compile_glsl(std::span<const SourceFile> sources, const SourceOptions& options,
                           const glsl::Options& glsl_options)
{
   if (sources[0].language == Language::ShaderTest) {
      return compile_shader_test(parse_shader_test(sources[0].content, sources[0].path),
                                 glsl_options);
   }
   std::vector<glsl::Source> units;
   for (const SourceFile& source : sources) {
      const std::optional<Stage> named = stage_of(source.path);
      units.push_back({named ? *named : options.stage.value(), source.content, source.path});
   }
   try {
      return glsl::compile(units, glsl_options);
   } catch (const Error& error) {
      rethrow_with_advice(error, sources);
   }
}

} // namespace

LoadedPipeline load_glsl(std::span<const SourceFile> sources, const SourceOptions& options,
                         const WarningHandler& warn)
{
   if (!options.entry_point.empty() && options.entry_point != "main")
      fail("GLSL's entry point is 'main', not '{}'", options.entry_point);
   LoadedPipeline loaded;
   loaded.glsl = compile_glsl(sources, options, glsl_options_of(options));
   Pipeline& pipeline = loaded.pipeline = loaded.glsl.pipeline();
   specialize(pipeline.stages, options.specialization);
   if (pipeline.key.conventions == Conventions::Vulkan)
      pipeline.layout = pipeline::default_layout(pipeline.stages);
   std::ranges::for_each(loaded.glsl.warnings, warn);
   return loaded;
}

std::vector<uint32_t> oldest_vulkan_module(const SourceFile& source, const SourceOptions& options,
                                           const WarningHandler& warn)
{
   glsl::Options glsl_options = glsl_options_of(options);
   glsl_options.dialect = glsl::Dialect::Vulkan;
   const auto compile_as = [&](unsigned minor_version) {
      glsl_options.vulkan_spirv_minor = minor_version;
      return compile_glsl({&source, 1}, options, glsl_options);
   };
   // Those of Vulkan 1.2, 1.0 and 1.1. Only the first can be trusted to say what is wrong.
   glsl::Program newest = compile_as(5);
   std::ranges::for_each(newest.warnings, warn);
   for (const unsigned minor_version : {0, 3}) {
      try {
         // glslang lets through some things that a version does not have.
         if (glsl::Program older = compile_as(minor_version);
             glsl::is_valid_spirv(older.stages.front().spirv))
            return std::move(older.stages.front().spirv);
      } catch (const Error&) {
         continue;
      }
   }
   return std::move(newest.stages.front().spirv);
}

} // namespace halfpipe::inputs
