// Computerator takes the wave size from the code, by Mesa's rule for compute shaders. Section 6 of
// docs/adreno/scheduling.md has it.

#include "adreno/isa/decode.h"
#include "adreno/isa/opcode_info.h"
#include "execution/computerator/job.h"

#include <algorithm>

namespace halfpipe::computerator {
namespace {

/// Mesa's assembler gives an immediate the width that its text shows.
bool is_half_in_text(const isa::Operand& source, const isa::Instruction& in)
{
   const bool is_bare_number = source.kind == isa::Operand::Kind::Immediate &&
                               isa::category(in.opcode) == isa::cat::move &&
                               in.src_type != isa::Type::F16;
   return source.half && !is_bare_number;
}

bool is_over_a_fifth_16_bit(const Job& job, isa::Generation generation)
{
   size_t all = 0;
   size_t half = 0;
   for (const uint64_t word : job.program.code) {
      const std::optional<isa::Instruction> in = isa::decode(word, generation);
      if (!in || isa::category(in->opcode) > isa::cat::special_function)
         continue;
      ++all;
      half += in->dst.half && std::ranges::any_of(in->src, [&](const isa::Operand& source) {
                 return is_half_in_text(source, *in);
              });
   }
   return 5 * half > all;
}

} // namespace

uint32_t wave_size_of(const Job& job)
{
   const isa::GpuInfo& gpu = isa::gpu_info(job.gpu);
   const Program& program = job.program;
   const auto [x, y, z] = program.workgroup_size;
   if (uint64_t{x} * y * z <= gpu.base_wave_size || program.branch_stack > gpu.branch_stack)
      return gpu.base_wave_size;

   const uint32_t wide = 2 * gpu.base_wave_size;
   constexpr uint32_t waves_to_keep = 8;
   const uint32_t waves =
      is_over_a_fifth_16_bit(job, gpu.generation) ? gpu.wave_granularity : waves_to_keep;
   return program.footprint <= isa::max_footprint_for_waves(gpu, waves, wide) ? wide
                                                                              : gpu.base_wave_size;
}

} // namespace halfpipe::computerator
