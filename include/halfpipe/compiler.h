// The compiler. Every function here may be called from many threads at once. What it returns does
// not depend on the caller's locale or floating-point environment, which it leaves as they were.
//
// A later release may append members and enumerators, so a C++ caller must be compiled against the
// release that it runs with. halfpipe.h has no such need.

#pragma once

#include "halfpipe/pipeline.h"
#include "halfpipe/program.h"
#include "halfpipe/version.h"

#include <string_view>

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
   /// If set, there may have been no room for a diagnostic. Every other failure has one.
   bool out_of_memory = false;
};

Result<CompiledPipeline> compile(const Pipeline& pipeline, const Options& options = {}) noexcept;

/// The smallest layout that holds what the stages declare, for callers that have none.
Result<PipelineLayout> reflect_layout(std::span<const StageSource> stages) noexcept;

} // namespace halfpipe
