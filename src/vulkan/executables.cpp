// VK_KHR_pipeline_executable_properties: each program's statistics, IR and assembly.

#include "adreno/isa/disassemble.h"
#include "adreno/isa/gpu.h"
#include "adreno/isa/statistics.h"
#include "inputs/vulkan_state.h"
#include "vulkan/pipeline.h"

namespace halfpipe::vulkan {
namespace {

struct Statistic {
   const char* name; ///< As in docs/statistics.md.
   const char* description;
   uint32_t value;
};

std::vector<Statistic> statistics_of(const Program& program)
{
   const Statistics& s = program.statistics;
   return {
      {"inst", "Issue slots, without the preamble", s.instructions},
      {"nops", "Slots that only wait", s.nops},
      {"mov", "Slots of moves that keep their type", s.moves},
      {"cov", "Slots of conversions", s.conversions},
      {"dwords", "Code size in 32-bit units", s.dwords},
      {"last-baryf", "Slots before the last varying fetch", s.last_varying_fetch},
      {"last-helper", "Slots for which helper invocations run", s.last_helper},
      {"full", "Registers, in vec4s", program.footprint},
      {"constlen", "Constant file in use, in vec4s", program.const_length},
      {"cat0", "Slots of flow control and waiting", s.by_category[0]},
      {"cat1", "Slots of moves and conversions", s.by_category[1]},
      {"cat2", "Slots of arithmetic with up to two sources", s.by_category[2]},
      {"cat3", "Slots of arithmetic with three sources", s.by_category[3]},
      {"cat4", "Slots of special functions", s.by_category[4]},
      {"cat5", "Slots of texture instructions", s.by_category[5]},
      {"cat6", "Slots of memory instructions", s.by_category[6]},
      {"cat7", "Slots of barriers", s.by_category[7]},
      {"stp", "Components stored to private memory", s.private_stores},
      {"ldp", "Components loaded from private memory", s.private_loads},
      {"sstall", "Estimated cycles of waiting at (ss)", s.ss_stalls},
      {"(ss)", "Waits for special functions and shared memory", s.ss_flags},
      {"systall", "Estimated cycles of waiting at (sy)", s.sy_stalls},
      {"(sy)", "Waits for textures and memory", s.sy_flags},
      {"waves", "Waves that a shader core holds at once", s.waves},
      {"loops", "Loops that were not unrolled", s.loops},
      {"preamble", "Slots that run once a draw", s.preamble_instructions},
   };
}

struct Representation {
   const char* name;
   const char* description;
   std::string text;
};

const Program& program_of(const VkPipelineExecutableInfoKHR& info)
{
   return info.pipeline->code.programs.at(info.executableIndex);
}

} // namespace

VkResult GetPipelineExecutablePropertiesKHR(VkDevice, const VkPipelineInfoKHR* info,
                                            uint32_t* count, VkPipelineExecutablePropertiesKHR* out)
{
   return enumerate(info->pipeline->code.programs, count, out, [](auto& to, const Program& from) {
      to.stages = inputs::stage_bit(from.stage);
      to.subgroupSize = from.wave_size;
      set_string(to.name, isa::shader_db_stage(from));
      set_string(to.description, from.binning ? "The vertex shader, reduced for the binning pass"
                                              : "The whole shader");
   });
}

VkResult GetPipelineExecutableStatisticsKHR(VkDevice, const VkPipelineExecutableInfoKHR* info,
                                            uint32_t* count, VkPipelineExecutableStatisticKHR* out)
{
   return enumerate(statistics_of(program_of(*info)), count, out,
                    [](VkPipelineExecutableStatisticKHR& to, const Statistic& from) {
                       set_string(to.name, from.name);
                       set_string(to.description, from.description);
                       to.format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
                       to.value.u64 = from.value;
                    });
}

VkResult
GetPipelineExecutableInternalRepresentationsKHR(VkDevice, const VkPipelineExecutableInfoKHR* info,
                                                uint32_t* count,
                                                VkPipelineExecutableInternalRepresentationKHR* out)
{
   const Program& program = program_of(*info);
   std::vector<Representation> representations;
   if (!program.ir.empty())
      representations.push_back({"NIR", "The IR that the backend was given", program.ir});
   const isa::Generation generation = isa::gpu_info(info->pipeline->code.gpu).generation;
   representations.push_back(
      {"Assembly", "Adreno machine code", isa::disassemble(program.code, generation)});

   bool cut_short = false;
   const VkResult result = enumerate(representations, count, out, [&](auto& to, const auto& from) {
      set_string(to.name, from.name);
      set_string(to.description, from.description);
      to.isText = true;
      const size_t needed = from.text.size() + 1;
      to.dataSize = to.pData ? std::min(to.dataSize, needed) : needed;
      cut_short |= to.dataSize < needed;
      if (to.pData && to.dataSize)
         set_string({static_cast<char*>(to.pData), to.dataSize}, from.text);
   });
   return cut_short ? VK_INCOMPLETE : result;
}

} // namespace halfpipe::vulkan
