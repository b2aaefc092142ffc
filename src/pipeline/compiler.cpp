// The public API: the pipeline's steps, with every exception turned into a diagnostic.

#include "halfpipe/compiler.h"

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

} // namespace

Result<CompiledPipeline> compile(const Pipeline& pipeline, const Options& options)
{
   return guarded<CompiledPipeline>([&] {
      pipeline::Unit unit = pipeline::read(pipeline, options);
      pipeline::run_passes(unit);
      return pipeline::generate_code(unit);
   });
}

Result<PipelineLayout> reflect_layout(std::span<const StageSource> stages)
{
   return guarded<PipelineLayout>([&] { return pipeline::declared_layout(stages); });
}

} // namespace halfpipe
