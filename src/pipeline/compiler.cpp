// The public API: the pipeline's steps, with every exception turned into a diagnostic.

#include "halfpipe/compiler.h"

#include "compiler/nir/text/print.h"
#include "pipeline/layout.h"
#include "pipeline/pipeline.h"
#include "util/error.h"

namespace halfpipe {
namespace {

template <typename T, typename Make>
Result<T> guarded(Make make)
{
   try {
      return {.value = make()};
   } catch (const Unsupported& error) {
      return {.diagnostics = {{error.file, error.line, error.what(), true}}};
   } catch (const Error& error) {
      return {.diagnostics = {{error.file, error.line, error.what()}}};
   } catch (const std::bad_alloc&) {
      return {.diagnostics = {{.message = "out of memory"}}};
   } catch (const std::exception& error) {
      return {.diagnostics = {{.message = fmt::format("internal error: {}", error.what())}}};
   }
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
         texts_[static_cast<size_t>(shader.info.stage)] += heading + nir::print(shader);
   }

   void move_to(CompiledPipeline& code)
   {
      for (Program& program : code.programs) {
         if (!program.binning)
            program.ir = std::move(texts_[static_cast<size_t>(program.stage)]);
      }
   }

private:
   std::array<std::string, 3> texts_;
};

} // namespace

Result<CompiledPipeline> compile(const Pipeline& pipeline, const Options& options)
{
   return guarded<CompiledPipeline>([&] {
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

Result<PipelineLayout> reflect_layout(std::span<const StageSource> stages)
{
   return guarded<PipelineLayout>([&] { return pipeline::declared_layout(stages); });
}

} // namespace halfpipe
