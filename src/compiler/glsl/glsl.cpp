#include "compiler/glsl/glsl.h"

#include "compiler/glsl/dialect.h"
#include "compiler/glsl/link.h"
#include "compiler/glsl/translate.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::glsl {
namespace {

/// Every element of an array with no binding starts on unit 0, where binding 0 would count up.
void forget_default_units(std::span<const std::string> bound, Reflection& reflection)
{
   for (Resource& resource : reflection.resources) {
      const bool has_units =
         resource.kind == Resource::Kind::Sampler || resource.kind == Resource::Kind::Image;
      if (has_units && std::ranges::find(bound, resource.field.name) == bound.end())
         resource.gl_binding.reset();
   }
}

void link_opengl(const Translation& translation, Program& program)
{
   std::vector<Module> modules;
   modules.reserve(translation.stages.size());
   for (const CompiledStage& stage : translation.stages)
      modules.emplace_back(stage.stage, stage.spirv);

   assign_locations(modules, translation.fragment_globals, program);
   if (program.key.broadcast_color)
      program.key.color_attachments = 1; // Until a caller knows of more.
   assign_bindings(modules, program.reflection);
   forget_default_units(translation.bound_globals, program.reflection);
   for (Module& module : modules)
      lower_struct_samplers(module, program.reflection);
   place_loose_uniforms(modules, program.reflection);
   for (size_t i = 0; i < modules.size(); ++i) {
      if (!translation.es)
         modules[i].remove_everywhere(spv::Decoration::RelaxedPrecision);
      program.stages.push_back(
         {modules[i].stage(), modules[i].words(), translation.stages[i].name});
   }
}

Program finish(Translation translation, Dialect dialect)
{
   if (dialect == Dialect::Vulkan)
      return {.stages = std::move(translation.stages)};

   Program program{.key = {.conventions = Conventions::OpenGl}};
   try {
      link_opengl(translation, program);
   } catch (Error& error) {
      error.file = translation.stages.front().name;
      throw;
   }
   return program;
}

} // namespace

Program compile(std::span<const Source> sources, const Options& options)
{
   if (sources.empty())
      fail("a program needs at least one shader");

   std::exception_ptr first_error;
   std::optional<Program> doubtful;
   for (const Dialect dialect : options.dialect == Dialect::Detect ? likely_dialects(sources)
                                                                   : std::vector{options.dialect}) {
      try {
         Translation translation = translate(sources, dialect, options);
         if (dialect == Dialect::OpenGl || !translation.has_overlapping_bindings)
            return finish(std::move(translation), dialect);
         doubtful = finish(std::move(translation), dialect);
      } catch (const Unsupported&) {
         if (!doubtful)
            throw;
      } catch (const Error&) {
         if (!first_error)
            first_error = std::current_exception();
      }
   }
   if (!doubtful)
      std::rethrow_exception(first_error);
   return std::move(*doubtful);
}

Pipeline Program::pipeline() const
{
   Pipeline result{.key = key};
   for (const CompiledStage& stage : stages)
      result.stages.push_back({.stage = stage.stage, .spirv = stage.spirv, .name = stage.name});
   if (!reflection.default_uniforms.empty())
      result.layout.bindings.push_back({uniform_set, default_uniform_binding});
   for (const Resource& resource : reflection.resources)
      result.layout.bindings.push_back(resource.descriptor);
   return result;
}

} // namespace halfpipe::glsl
