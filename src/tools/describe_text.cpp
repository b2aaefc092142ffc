// The report that `compile` prints by default.

#include "adreno/isa/gpu.h"
#include "tools/describe.h"
#include "util/format.h"
#include "util/stage.h"

namespace halfpipe::tools {
namespace {

class Rows {
public:
   std::string text;

   template <typename... Args>
   void add(std::string_view label, fmt::format_string<Args...> format, Args&&... args)
   {
      text += fmt::format("  {:<16}{}\n", label, fmt::format(format, std::forward<Args>(args)...));
   }
};

/// Most rows that would say "none" are left out.
std::string describe(const Program& program, const isa::GpuInfo& gpu,
                     std::string_view precision_class)
{
   const Statistics& s = program.statistics;
   const auto& by_category = s.by_category;
   Rows rows;
   rows.add("instructions", "{}: {} arithmetic, {} special, {} texture, {} memory, {} move, {} nop",
            s.instructions, by_category[2] + by_category[3], by_category[4], by_category[5],
            by_category[6], by_category[1], s.nops);
   if (s.preamble_instructions)
      rows.add("preamble", "{} instructions, run once", s.preamble_instructions);
   if (!program.prefetches.empty())
      rows.add("prefetches", "{}", program.prefetches.size());
   if (s.loops)
      rows.add("loops", "{}, each counted once", s.loops);
   if (s.ss_stalls + s.sy_stalls)
      rows.add("stalls", "about {} cycles", s.ss_stalls + s.sy_stalls);
   rows.add("precision", "{}", precision_class);
   rows.add("registers", "{} vec4", program.footprint);
   rows.add("occupancy", "{} of {} waves, of {} threads", s.waves, gpu.max_waves,
            program.wave_size);
   if (program.const_length)
      rows.add("constants", "{} vec4", program.const_length);
   if (const auto [x, y, z] = program.workgroup_size; x)
      rows.add("workgroup", "{} x {} x {}", x, y, z);
   if (program.shared_bytes)
      rows.add("shared memory", "{} bytes", program.shared_bytes);
   if (program.private_bytes) {
      rows.add("spills", "{} stores and {} loads, in {} bytes of private memory a thread",
               s.private_stores, s.private_loads, program.private_bytes);
   } else {
      rows.add("spills", "none");
   }
   rows.add("code", "{} bytes", program.code.size() * sizeof(uint64_t));
   return rows.text;
}

} // namespace

std::string Description::as_text() const
{
   const isa::GpuInfo& gpu = isa::gpu_info(compiled.gpu);
   std::string text = fmt::format("{}, for the {}\n", name, gpu.product_name);
   for (const Program& program : compiled.programs) {
      text += fmt::format("\n{} shader{}\n{}", stage_name(program.stage),
                          program.binning ? ", for the binning pass" : "",
                          describe(program, gpu, precision_class(program)));
      text += profile(program).as_text();
   }
   return text;
}

} // namespace halfpipe::tools
