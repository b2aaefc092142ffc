#include "pipeline/optimizer.h"

#include "compiler/nir/validate.h"
#include "compiler/spirv/reader.h"
#include "compiler/spirv/writer/requirements.h"
#include "compiler/spirv/writer/target.h"
#include "compiler/spirv/writer/writer.h"
#include "pipeline/catching.h"

#include <algorithm>

namespace halfpipe {
namespace pipeline {
namespace {

nir::Shader optimized(nir::Shader shader, const OptimizeOptions& options)
{
   try {
      nir::validate(shader);
   } catch (const Error& error) {
      fail("the module is not valid: {}", error.what());
   }
   Unit unit{.options = {.validate = options.validate}};
   unit.shaders.push_back(std::move(shader));
   run_passes(unit);
   return std::move(unit.shaders[0]);
}

std::vector<uint32_t> for_round_trip(const StageSource& stage, OptimizeOptions options)
try {
   try {
      return optimize_module(stage.spirv, options).spirv;
   } catch (const Unsupported&) {
      options.specialization = stage.specialization;
      options.freeze = true;
      return optimize_module(stage.spirv, options).spirv;
   }
} catch (Error& error) {
   if (error.file.empty())
      error.file = stage.name;
   throw;
}

} // namespace

OptimizedModule optimize_module(std::span<const uint32_t> spirv, const OptimizeOptions& options)
{
   using namespace spirv;
   const Module source(spirv);
   if (source.entry_points.empty())
      fail("the SPIR-V module has no entry point");
   const Specialization specialization(source, options.specialization,
                                       options.freeze ? Specialization::Others::TakeDefaults
                                                      : Specialization::Others::StayOpen);
   const nir::Options nir_options{.target = target(), .preserve_mediump = !options.float16};
   const SourceLines lines = options.keep_lines ? SourceLines::Kept : SourceLines::Dropped;

   Declarations declarations(source, specialization);
   std::vector<WrittenFunction> functions;
   for (const Instruction entry_point : source.entry_points) {
      const uint32_t function = entry_point[1];
      // Several entry points may name one function.
      if (std::ranges::find(functions, function, &WrittenFunction::id) != functions.end())
         continue;
      Origins origins;
      nir::Shader shader = optimized(
         read_for_writing(source, entry_point, specialization, nir_options, origins), options);
      functions.push_back(write_function(shader, origins, function, declarations, lines));
   }

   Words words = assemble(declarations, functions, {lines, options.float16});
   const Module result(words);
   const ModuleClass kind = precision_class(result);
   std::vector<std::string> features = device_features(result);
   return {std::move(words), kind, std::move(features)};
}

Unit read_after(RoundTrip round_trip, const Pipeline& pipeline, const Options& options,
                Fidelity fidelity)
{
   if (round_trip == RoundTrip::None || fidelity != Fidelity::Fast)
      return read(pipeline, options, fidelity);
   Pipeline rewritten = pipeline;
   std::vector<std::vector<uint32_t>> modules;
   for (StageSource& stage : rewritten.stages) {
      if (spirv::Module(stage.spirv).is_kernel())
         continue;
      stage.spirv = modules.emplace_back(for_round_trip(
         stage, {.float16 = round_trip == RoundTrip::Float16, .validate = options.validate}));
   }
   return read(rewritten, options);
}

} // namespace pipeline

Result<OptimizedModule> optimize(std::span<const uint32_t> spirv,
                                 const OptimizeOptions& options) noexcept
{
   return pipeline::guarded<OptimizedModule>(
      [&] { return pipeline::optimize_module(spirv, options); });
}

} // namespace halfpipe
