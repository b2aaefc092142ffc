// Prints how many fiber-instructions the simulator runs in a second of CPU time. Its checks cannot
// be turned off, so they are included.

#include "adreno/isa/assemble.h"
#include "execution/simulator/workgroup.h"

#include <ctime>

namespace halfpipe::sim {
namespace {

struct Workload {
   const char* name;
   const char* body; ///< It takes its inputs from r0.x and r2.
   unsigned rounds;
};

constexpr std::array<Workload, 6> workloads = {{
   {"32-bit float",
    "(rpt3)mul.f r1.x, (r)r2.x, (0.5)\n mad.f32 r3.x, r1.x, r1.x, r2.x\n add.f r3.y, r1.y, c0.x\n"
    "max.f r3.z, (neg)r1.z, r2.z\n min.f r3.w, r1.w, r2.w\n",
    1000},
   {"16-bit float",
    "(rpt3)mul.f hr2.x, (r)hr4.x, h(0.5)\n mad.f16 hr6.x, hr2.x, hr2.x, hr4.x\n"
    "add.f hr6.y, hr2.y, hc0.x\n max.f hr6.z, (neg)hr2.z, hr4.z\n min.f hr6.w, hr2.w, hr4.w\n",
    1000},
   {"integer",
    "(rpt3)add.u r1.x, (r)r2.x, r0.x\n madsh.m16 r3.x, r1.x, r1.x, r2.x\n shl.b r3.y, r1.y, 3\n"
    "xor.b r3.z, r1.z, r2.z\n sel.b32 r3.w, r1.w, r0.x, r2.w\n",
    1000},
   {"divergent",
    "and.b p0.y, r0.x, 1\n (rpt5)nop\n br p0.y, #3\n (rpt3)mul.f r1.x, (r)r2.x, (0.5)\n jump #2\n"
    "(jp)(rpt3)add.f r1.x, (r)r2.x, (0.5)\n (jp)nop\n",
    1000},
   {"special functions", "(ss)rcp r1.x, r2.x\n rsq r1.y, r2.y\n exp2 r1.z, r2.z\n sin r1.w, r2.w\n",
    1000},
   {"short waves", "(rpt3)mul.f r1.x, (r)r2.x, (0.5)\n", 1},
}};

Program program_for(const Workload& workload, uint32_t wave_size)
{
   std::string text =
      "mov.u32u32 r0.y, 0\n (rpt3)mov.u32u32 r2.x, 0x3fc03e00\n (rpt5)nop\n loop:\n";
   for (int copy = 0; copy < (workload.rounds > 1 ? 8 : 1); ++copy)
      text += workload.body;
   text += "(nop3) add.u r0.y, r0.y, 1\n cmps.u.lt p0.x, r0.y, c0.y\n (rpt5)nop\n"
           "br p0.x, #loop\n end\n";
   return {.stage = Stage::Compute,
           .code = isa::assemble(text),
           .footprint = 5,
           .wave_size = wave_size,
           .const_length = 4,
           .branch_stack = 1,
           .preloads = {{Preload::Kind::LocalId, {0}}}};
}

/// The best of five runs of a tenth of a second, in millions.
double measure(const Workload& workload, uint32_t wave_size)
{
   const Program program = program_for(workload, wave_size);
   const Executable executable(program, Gpu::A660);
   Resources resources;
   resources.constants.set(0, {0x3fc00000, false, false});
   resources.constants.set(1, {workload.rounds, false, false});
   Workgroup workgroup(executable, resources, {wave_size, 1, 1});

   double best = 0;
   for (int run = 0; run < 5; ++run) {
      resources.counts = {};
      const std::clock_t start = std::clock();
      double seconds = 0;
      while (seconds < 0.1) {
         for (unsigned round = 0; round < 1000; round += workload.rounds)
            workgroup.run({});
         seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
      }
      best = std::max(best, static_cast<double>(resources.counts.fiber_instructions) / seconds);
   }
   return best / 1e6;
}

} // namespace
} // namespace halfpipe::sim

int main()
{
   using namespace halfpipe::sim;
   try {
      fmt::print("{:<36}{:>10}{:>12}\n", "million fiber-instructions a second", "64 fibers",
                 "128 fibers");
      for (const Workload& workload : workloads)
         fmt::print("{:<36}{:>10.0f}{:>12.0f}\n", workload.name, measure(workload, 64),
                    measure(workload, 128));
   } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
      return 1;
   }
}
