// The device's engine that runs IR, at any point between reading and code generation.
// docs/device.md says what it checks.

#pragma once

#include "execution/device/engine.h"
#include "pipeline/pipeline.h"
#include "util/stage.h"

#include <memory>

namespace halfpipe::interp {

class Hook;

struct Options {
   /// By default, that of each shader's own options.
   std::optional<nir::FloatMode> float_mode;
   /// 64 or 128. With 0, a wave is as large as the subgroup.
   PerStage<uint32_t> wave_sizes;
   /// A wave that executes more instructions than this is stopped as endless.
   uint64_t step_limit = 50'000'000;
   /// Throw a Fault at a data race, as races.h defines it.
   bool detect_races = false;
   Hook* hook = nullptr; ///< Must outlive the engine.
};

/// Takes the wave sizes from `code`, so that invocations and their atomics run in the same order as
/// in the simulator.
Options matching(const CompiledPipeline& code, Options options = {});

/// The shaders must be valid. Until they are linked, a varying's slot is 4 * location + component.
std::unique_ptr<device::Engine> make_engine(pipeline::Unit unit, const Options& options = {});

} // namespace halfpipe::interp
