#include "compiler/glsl/glsl.h"

#include "compiler/glsl/dialect.h"
#include "compiler/glsl/link.h"
#include "compiler/glsl/phone_extensions.h"
#include "compiler/glsl/translate.h"
#include "compiler/glsl/workarounds/workarounds.h"
#include "compiler/spirv/reflect.h"

#include <algorithm>

namespace halfpipe::glsl {
namespace {

void link_opengl(std::span<Editor> modules, std::span<Unit> units, Program& program)
{
   program.key.conventions = Conventions::OpenGl;
   assign_locations(modules, units, program);
   if (program.key.broadcast_color)
      program.key.color_attachments = 1; // Until a caller knows of more.
   assign_bindings(modules, units, program.interface);
   for (Editor& module : modules)
      lower_struct_samplers(module, program.interface);
   place_loose_uniforms(modules, program.interface);
}

/// One try at compiling the sources, in one dialect and version.
class Attempt {
public:
   Attempt(std::span<const Source> sources, std::span<const Tokens> tokens, const Options& options)
   {
      units_.reserve(sources.size());
      for (size_t i = 0; i < sources.size(); ++i)
         units_.emplace_back(sources[i], tokens[i], options, labels_);
   }

   Program compile()
   try {
      std::ranges::for_each(units_, offer_phone_extensions);
      std::ranges::for_each(units_, offer_dot_products);
      fix_sources(units_);
      std::ranges::for_each(units_, declare_dot_products);
      const PhoneFeatures phone_features = rewrite_phone_extensions(units_);
      modules_ = translate(units_);
      for (Editor& module : modules_)
         fix_module(module, first_unit(module.stage()));

      Program program;
      if (units_.front().is_opengl()) {
         link_opengl(modules_, units_, program);
         link_phone_features(phone_features, modules_, program.interface);
      }
      for (const Editor& module : modules_)
         program.stages.push_back(
            {module.stage(), module.words(), first_unit(module.stage()).source.file});
      for (const Unit& unit : units_)
         program.warnings.insert(program.warnings.end(), unit.warnings.begin(),
                                 unit.warnings.end());
      return program;
   } catch (Error& error) {
      if (error.file.empty())
         error.file = units_.front().source.file;
      throw;
   }

   /// Whether what compiled as Vulkan's is likelier to be OpenGL's.
   bool may_be_opengl() const
   {
      return !units_.front().is_opengl() && has_overlapping_bindings(modules_, units_);
   }

   bool is_the_written_dialect() { return is_written_in_its_dialect(units_); }

private:
   const Unit& first_unit(Stage stage) const
   {
      return *std::ranges::find(units_, stage, [](const Unit& unit) { return unit.source.stage; });
   }

   Labels labels_;
   std::vector<Unit> units_;
   std::vector<Editor> modules_;
};

/// Of the errors of several attempts, keeps the one that the author would want to see.
class BestError {
public:
   /// Call it while handling `error`.
   void consider(const Error& error, bool in_written_dialect, Dialect dialect)
   {
      // Between two versions of one dialect, the one that got further is the likelier.
      const bool is_further = dialect == dialect_ && error.line > line_;
      if (error_ && !is_further && in_written_dialect <= in_written_dialect_)
         return;
      error_ = std::current_exception();
      in_written_dialect_ = in_written_dialect;
      dialect_ = dialect;
      line_ = error.line;
   }

   [[noreturn]] void rethrow() const { std::rethrow_exception(error_); }

private:
   std::exception_ptr error_;
   bool in_written_dialect_ = false;
   Dialect dialect_{};
   unsigned line_ = 0;
};

} // namespace

Program compile(std::span<const Source> sources, const Options& options)
{
   if (sources.empty())
      fail("a program needs at least one shader");
   std::vector<Tokens> tokens;
   for (const Source& source : sources)
      tokens.emplace_back(source.text);

   BestError best;
   std::optional<Program> as_vulkan;
   for (const Options& reading : likely_readings(tokens, options)) {
      Attempt attempt(sources, tokens, reading);
      try {
         Program program = attempt.compile();
         if (options.dialect != Dialect::Detect || !attempt.may_be_opengl())
            return program;
         as_vulkan = std::move(program);
      } catch (const Error& error) {
         best.consider(error, attempt.is_the_written_dialect(), reading.dialect);
      }
   }
   if (!as_vulkan)
      best.rethrow();
   return std::move(*as_vulkan);
}

Pipeline Program::pipeline() const
{
   Pipeline result{.key = key};
   for (const CompiledStage& stage : stages)
      result.stages.push_back({.stage = stage.stage, .spirv = stage.spirv, .name = stage.name});
   if (key.conventions == Conventions::OpenGl)
      result.layout = spirv::declared_layout(result.stages);
   return result;
}

} // namespace halfpipe::glsl
