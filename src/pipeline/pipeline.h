// What halfpipe::compile does, a step at a time, for the tools that look inside it:
//
//    Unit unit = read(pipeline, options);
//    run_passes(unit);
//    CompiledPipeline code = generate_code(unit);
//
// Unlike the public API, these functions throw Error.

#pragma once

#include "compiler/nir/shader.h"
#include "halfpipe/compiler.h"

#include <string_view>

namespace halfpipe::pipeline {

/// How far the IR may stray from what the source says.
enum class Fidelity : uint8_t {
   Fast,  ///< As far as the source permits.
   Exact, ///< No inexact rewrite and no narrowing: the flags that permit them are cleared.
   /// What the others are compared with: read verbatim, and then only given the approximations that
   /// the target requires. Functions, variables, derefs and flags remain.
   Reference,
};

/// The stages of one pipeline, at any point between reading and code generation.
struct Unit {
   std::vector<nir::Shader> shaders; ///< In the order in which they run.
   std::vector<DescriptorSlot> descriptors;
   PipelineKey key;
   Options options;
   Fidelity fidelity = Fidelity::Fast;
};

/// What the IR must know of `options`.
nir::Options nir_options(const Options& options);

/// Reads the stages' SPIR-V, and places the layout's descriptors.
Unit read(const Pipeline& pipeline, const Options& options, Fidelity fidelity = Fidelity::Fast);

/// Parses IR text, which starts on line `first_line` of `file`. The layout is the smallest that
/// holds its variables.
Unit read_text(std::string_view text, const std::string& file, const PipelineKey& key = {},
               const Options& options = {}, Fidelity fidelity = Fidelity::Fast,
               unsigned first_line = 1);

class Observer {
public:
   virtual ~Observer() = default;
   /// `progress` is false if the pass changed nothing, or was skipped because it could not.
   virtual void after_pass(std::string_view pass, const Unit& unit, bool progress) = 0;
};

struct PassTime {
   std::string_view pass;
   double seconds = 0;
};

struct Controls {
   /// How many steps of schedule() to run. The stages agree with each other after any number.
   size_t stop_after = SIZE_MAX;
   Observer* observer = nullptr;
   /// Each pass adds its time to the entry with its name, so one vector can sum many compiles.
   std::vector<PassTime>* times = nullptr;
};

/// The steps of run_passes(), in order, with every round of each group. A name may come many times.
std::vector<std::string_view> schedule(const Options& options = {});

/// Every pass and group that can be run by name, once each.
std::vector<std::string_view> pass_names(const Options& options = {});

/// Runs the schedule, each pass on all stages before the next.
void run_passes(Unit& unit, const Controls& controls = {});

/// Runs these passes instead. Throws before running any if a name is unknown, and at a pass
/// whose contract the order breaks.
void run_passes(Unit& unit, std::span<const std::string> names, const Controls& controls = {});

/// The stage that feeds the rasterizer, after the target's binning passes. Nothing if there is
/// none.
std::optional<nir::Shader> binning_variant(const Unit& unit, const Controls& controls = {});

/// For a unit that has been through the whole schedule. `times` is as in Controls.
CompiledPipeline generate_code(const Unit& unit, std::vector<PassTime>* times = nullptr);

} // namespace halfpipe::pipeline
