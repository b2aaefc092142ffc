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
   // Those of Vulkan 1.0, 1.1 and 1.2.
   constexpr std::array minor_versions{0U, 3U, 5U};
   for (size_t i = 0;; ++i) {
      glsl_options.vulkan_spirv_minor = minor_versions[i];
      try {
         glsl::Program program = compile_glsl({&source, 1}, options, glsl_options);
         std::ranges::for_each(program.warnings, warn);
         return std::move(program.stages.front().spirv);
      } catch (const Error&) {
         if (i + 1 == minor_versions.size())
            throw;
      }
   }
}

} // namespace halfpipe::inputs
