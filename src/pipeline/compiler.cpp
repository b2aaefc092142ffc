// The public API: the pipeline's steps, shielded from the caller's state and mistakes, and with
// every exception turned into a diagnostic.

#include "halfpipe/compiler.h"

#include "adreno/isa/gpu.h"
#include "compiler/nir/text/print.h"
#include "pipeline/catching.h"
#include "pipeline/fields.h"
#include "pipeline/layout.h"
#include "pipeline/pipeline.h"
#include "util/error.h"
#include "util/stage.h"

namespace halfpipe {
namespace {

/// A caller may have cast any number to the enum, and the compiler indexes tables with it.
template <typename Enum>
void check_enum(Enum value, std::string_view what)
{
   if (!pipeline::is_enumerator(value))
      fail("there is no {} with the number {}", what, static_cast<unsigned>(value));
}

void check_arguments(std::span<const StageSource> stages)
{
   for (const StageSource& source : stages) {
      check_enum(source.stage, "stage");
      if (source.spirv.empty() || !source.spirv.data())
         throw Error("the stage has no SPIR-V", source.name);
   }
}

void check_arguments(const Pipeline& pipeline, const Options& options)
{
   check_arguments(pipeline.stages);
   for (const DescriptorBinding& binding : pipeline.layout.bindings)
      check_enum(binding.type, "descriptor type");
   check_enum(pipeline.key.conventions, "set of conventions");
   isa::gpu_info(options.gpu); // Throws if the table has no such row.
   check_enum(options.keep_ir, "choice of IR to keep");
}

/// Collects each stage's IR as text.
class IrLog final : public pipeline::Observer {
public:
   void after_pass(std::string_view pass, const pipeline::Unit& unit, bool progress) override
   {
      if (progress)
         add(unit, fmt::format("// after {}\n", pass));
   }

   void add(const pipeline::Unit& unit, const std::string& heading = {})
   {
      for (const nir::Shader& shader : unit.shaders)
         texts_[shader.info.stage] += heading + nir::print(shader);
   }

   void move_to(CompiledPipeline& code)
   {
      for (Program& program : code.programs) {
         if (!program.binning)
            program.ir = std::move(texts_[program.stage]);
      }
   }

private:
   PerStage<std::string> texts_;
};

} // namespace

Result<CompiledPipeline> compile(const Pipeline& pipeline, const Options& options) noexcept
{
   return pipeline::guarded<CompiledPipeline>([&] {
      check_arguments(pipeline, options);
      pipeline::Unit unit = pipeline::read(pipeline, options);
      IrLog log;
      pipeline::run_passes(unit,
                           {.observer = options.keep_ir == KeepIr::EveryPass ? &log : nullptr});
      if (options.keep_ir == KeepIr::Final)
         log.add(unit);
      CompiledPipeline code = pipeline::generate_code(unit);
      log.move_to(code);
      return code;
   });
}

Result<PipelineLayout> reflect_layout(std::span<const StageSource> stages) noexcept
{
   return pipeline::guarded<PipelineLayout>([&] {
      check_arguments(stages);
      return pipeline::default_layout(stages);
   });
}

} // namespace halfpipe
