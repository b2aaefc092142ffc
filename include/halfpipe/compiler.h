// The compiler. Every function here may be called from many threads at once, and none throws.

#pragma once

#include "halfpipe/pipeline.h"
#include "halfpipe/program.h"

namespace halfpipe {

/// Switches that force the compiler's rare paths, for testing it. The code stays correct.
struct Stress {
   bool spill_everything = false;
   bool tiny_register_file = false;
   bool no_preamble = false;
   bool narrow_everything = false; ///< Run all relaxed operations in 16 bits, whatever the cost.
};

/// A switch by the name that users give it.
struct StressSwitch {
   std::string_view name;
   bool Stress::*field;
};

inline constexpr StressSwitch stress_switches[] = {
   {"spill-everything", &Stress::spill_everything},
   {"tiny-register-file", &Stress::tiny_register_file},
   {"no-preamble", &Stress::no_preamble},
   {"narrow-everything", &Stress::narrow_everything},
};

/// What Program::ir holds.
enum class KeepIr : uint8_t {
   None,
   Final,     ///< The IR that the backend is given.
   EveryPass, ///< The IR after each pass that made progress, under the name of the pass.
};

struct Options {
   Gpu gpu = Gpu::A660;
   /// Run RelaxedPrecision operations and variables in 16 bits where that pays.
   bool mediump_16bit_alu = true;
   /// Keep may-narrow conversions apart from those that must narrow.
   bool preserve_mediump = false;
   /// Check the IR after each pass, and the register allocation.
   bool validate = false;
   Stress stress;
   KeepIr keep_ir = KeepIr::None;
};

struct Diagnostic {
   std::string file;
   uint32_t line = 0; ///< From 1, or 0 if unknown.
   std::string message;
   bool unsupported = false; ///< The input is valid, but needs a feature that the message names.
};

/// A value, or why there is none.
template <typename T>
struct Result {
   std::optional<T> value;
   std::vector<Diagnostic> diagnostics;
};

Result<CompiledPipeline> compile(const Pipeline& pipeline, const Options& options = {});

/// The smallest layout that holds what the stages declare, for callers that have none.
Result<PipelineLayout> reflect_layout(std::span<const StageSource> stages);

} // namespace halfpipe
