#include "execution/scripts/engine.h"

#include "execution/interpreter/engine.h"
#include "execution/simulator/runtime/engine.h"
#include "pipeline/optimizer.h"

namespace halfpipe::scripts {

std::unique_ptr<device::Engine> make_engine(const Pipeline& pipeline, const EngineOptions& options)
{
   if (options.factory)
      return options.factory(pipeline);
   pipeline::Unit unit = pipeline::read_after(options.round_trip, pipeline, options.compiler);
   pipeline::run_passes(unit, {.stop_after = options.passes.value_or(UINT32_MAX)});
   if (options.kind == EngineKind::Interpreter)
      return interp::make_engine(std::move(unit), {.step_limit = options.step_limit});
   return runtime::make_engine(pipeline::generate_code(unit),
                               {.check_binning = true, .step_limit = options.step_limit});
}

std::vector<std::string> pass_names()
{
   const std::vector<std::string_view> names = pipeline::schedule();
   return {names.begin(), names.end()};
}

} // namespace halfpipe::scripts
