#include "tools/reports/optimize_text.h"

#include "adreno/isa/gpu.h"
#include "compiler/spirv/reflect.h"
#include "pipeline/layout.h"
#include "util/error.h"
#include "util/stage.h"

namespace halfpipe::tools {
namespace {

const char* name_of(ModuleClass kind)
{
   switch (kind) {
   case ModuleClass::Full32Bit: return "32-bit";
   case ModuleClass::MinPrecision: return "min-precision";
   case ModuleClass::Native16Bit: break;
   }
   return "native-16-bit";
}

std::string needs_of(const OptimizedModule& result)
{
   const uint32_t version = result.spirv[1];
   std::string text = fmt::format("SPIR-V {}.{}", version >> 16, version >> 8 & 0xff);
   for (const std::string& feature : result.features)
      text += ", " + feature;
   return result.features.empty() ? text + ", and no optional feature" : text;
}

/// Of the stage alone, with the defaults of the specialization constants that are not given.
Statistics statistics_of(const StageSource& stage, Gpu gpu)
{
   const Pipeline pipeline{.stages = {stage}, .layout = pipeline::default_layout({&stage, 1})};
   const Result<CompiledPipeline> compiled = compile(pipeline, {.gpu = gpu});
   if (!compiled.value)
      fail("{}", compiled.diagnostics.at(0).message);
   return compiled.value->programs.front().statistics;
}

std::string cost_of(StageSource stage, std::span<const uint32_t> optimized, Gpu gpu)
try {
   const Statistics before = statistics_of(stage, gpu);
   stage.spirv = optimized;
   const Statistics after = statistics_of(stage, gpu);
   const auto cycles = [](const Statistics& of) {
      return of.instructions + of.ss_stalls + of.sy_stalls;
   };
   return fmt::format(
      "{} -> {} instructions, {} -> {} conversions, {} -> {} cycles, {} -> {} waves",
      before.instructions, after.instructions, before.conversions, after.conversions,
      cycles(before), cycles(after), before.waves, after.waves);
} catch (const Error& error) {
   return fmt::format("no cost, since it does not compile: {}", error.what());
}

} // namespace

std::string optimize_report(std::string_view name, std::span<const uint32_t> source,
                            const OptimizeOptions& options, const OptimizedModule& result, Gpu gpu)
{
   std::string text =
      fmt::format("{}: {}, {} -> {} bytes\n   needs {}\n", name, name_of(result.precision_class),
                  source.size_bytes(), std::span(result.spirv).size_bytes(), needs_of(result));
   for (const spirv::EntryPoint& entry : spirv::entry_points(source)) {
      const StageSource stage{entry.required_stage(), source, entry.name, options.specialization};
      text += fmt::format("   {} {} on the {}: {}\n", stage_name(stage.stage), entry.name,
                          isa::gpu_info(gpu).product_name, cost_of(stage, result.spirv, gpu));
   }
   return text;
}

} // namespace halfpipe::tools
