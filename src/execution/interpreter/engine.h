// The device's engine that runs IR, at any point between reading and code generation.
// docs/device.md says what it checks.

#pragma once

#include "execution/device/engine.h"
#include "pipeline/pipeline.h"

#include <memory>

namespace halfpipe::interp {

class Hook;

struct Options {
   /// By default, that of each shader's own options.
   std::optional<nir::FloatMode> float_mode;
   /// By Stage: 64 or 128. With 0, a wave is as large as the subgroup.
   std::array<uint32_t, 3> wave_sizes{};
   /// A wave that executes more instructions than this is stopped as endless.
   uint64_t step_limit = 50'000'000;
   /// Stop at two accesses to the same byte that nothing orders, if either changes it.
   bool detect_races = false;
   Hook* hook = nullptr; ///< Must outlive the engine.
};

/// Options under which fibers, waves and atomics run in the same order as in this machine code.
Options matching(const CompiledPipeline& code, Options options = {});

/// The shaders must be valid. Until they are linked, a varying's slot is 4 * location + component.
std::unique_ptr<device::Engine> make_engine(pipeline::Unit unit, const Options& options = {});

} // namespace halfpipe::interp
