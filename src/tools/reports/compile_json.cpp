// What `compile --emit json` prints.

#include "adreno/isa/gpu.h"
#include "pipeline/fields.h"
#include "tools/reports/compile_report.h"
#include "tools/reports/json.h"
#include "util/stage.h"

namespace halfpipe::tools {
namespace {

using cost::Cycles;
using cost::Profile;
using cost::unit_names;

constexpr int version = 1;

Json describe(const Statistics& statistics)
{
   Json json;
   // These come first, and the others follow in the order of the struct.
   for (const char* name :
        {"instructions", "nops", "moves", "conversions", "by_category", "preamble_instructions"})
      json[name] = nullptr;
   pipeline::for_each_field(statistics,
                            [&](const char* name, const auto& value) { json[name] = value; });
   return json;
}

Json describe(const Program& program, std::string_view precision_class)
{
   Json json = {
      {"stage", stage_name(program.stage)},
      {"binning", program.binning},
      {"code_bytes", program.code.size() * sizeof(uint64_t)},
      {"footprint", program.footprint},
      {"wave_size", program.wave_size},
      {"const_length", program.const_length},
      {"branch_stack", program.branch_stack},
      {"private_bytes", program.private_bytes},
      {"shared_bytes", program.shared_bytes},
      {"precision_class", precision_class},
   };
   if (has_workgroups(program.stage))
      json["workgroup_size"] = program.workgroup_size;
   if (program.stage == Stage::Fragment)
      json["prefetches"] = program.prefetches.size();
   json["statistics"] = describe(program.statistics);
   return json;
}

Json describe(const Cycles& cycles)
{
   Json json = {{"total", cycles.total()}};
   for (size_t unit = 0; unit < unit_names.size(); ++unit)
      json[unit_names[unit]] = cycles.by_unit[unit];
   return json;
}

Json describe(const Profile& profile)
{
   Json lines = Json::array();
   for (const Profile::Line& line : profile.lines) {
      lines.push_back({{"line", line.number},
                       {"cycles", describe(line.cycles)},
                       {"preamble_cycles", line.preamble_cycles},
                       {"live_registers", line.live_halves / 2.0}});
   }
   Json conversions = Json::array();
   for (const Profile::Conversion& one : profile.conversions) {
      conversions.push_back({{"line", one.line},
                             {"count", one.count},
                             {"from", one.from},
                             {"to", one.to},
                             {"reason", one.reason}});
   }
   return {{"arithmetic", profile.arithmetic},
           {"arithmetic_16bit", profile.half_arithmetic},
           {"cycles",
            {{"shortest_path", describe(profile.shortest_path)},
             {"longest_path", describe(profile.longest_path)},
             {"preamble", describe(profile.preamble)}}},
           {"file", profile.file},
           {"lines", lines},
           {"conversions", conversions}};
}

} // namespace

std::string CompileReport::as_json() const
{
   Json programs = Json::array();
   for (const Program& program : compiled.programs) {
      programs.push_back(describe(program, precision_class(program)));
      programs.back().update(describe(profile(program)));
   }
   return json_text({
      {"version", version},
      {"name", name},
      {"gpu", isa::gpu_info(compiled.gpu).name},
      {"programs", programs},
   });
}

} // namespace halfpipe::tools
