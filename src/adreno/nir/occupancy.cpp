#include "adreno/nir/occupancy.h"

#include "compiler/nir/control_flow.h"
#include "util/bits.h"

#include <algorithm>
#include <bit>

namespace halfpipe::adreno {
namespace {

/// What Stress::tiny_register_file leaves beyond the inputs and the outputs, in vec4s.
constexpr uint32_t tiny_footprint = 6;

// Mesa's rule for the wave size, which was measured on hardware (docs/adreno/scheduling.md section
// 6). Code of 32 bits runs no faster in double waves, so it takes them only if enough are resident.
constexpr uint32_t min_double_waves = 8;
constexpr uint32_t instructions_per_16_bit_one = 5;

bool waits_at_barrier(const nir::Shader& shader)
{
   bool waits = false;
   nir::for_each_instr(shader, [&](nir::Value, const nir::Instr& instr) {
      waits |= instr.op == nir::Op::barrier && instr.waits();
   });
   return waits;
}

/// An upper bound on the vec4s that are full at the start or at the end, whatever is spilled.
uint32_t interface_footprint(const nir::Shader& shader)
{
   uint64_t attributes = 0;
   uint32_t outputs = 0;
   nir::for_each_instr(shader, [&](nir::Value, const nir::Instr& instr) {
      if (instr.op == nir::Op::load_attribute)
         attributes |= uint64_t{1} << instr.slot() / 4 % 64;
      outputs += instr.op == nir::Op::store_output;
   });
   constexpr uint32_t prefetches_and_preloads = 2;
   return std::max<uint32_t>(std::popcount(attributes), div_round_up(outputs, 4)) +
          (input_source(shader.info.stage) == InputSource::Varyings ? prefetches_and_preloads : 0);
}

} // namespace

Occupancy::Occupancy(const nir::Shader& shader, const isa::GpuInfo& gpu, const Stress& stress)
   : info_(shader.info), gpu_(gpu),
     has_barrier_(has_workgroups(info_.stage) && waits_at_barrier(shader)),
     max_footprint_(gpu.max_footprint), max_branch_stack_(gpu.branch_stack)
{
   const uint32_t size = wave_size(1);
   if (info_.subgroup_size)
      max_footprint_ = isa::max_footprint_for_waves(gpu, gpu.wave_granularity, size);
   if (has_barrier_) {
      max_footprint_ =
         std::min(max_footprint_, isa::max_footprint_with_barrier(gpu, info_.workgroup_size, size));
      max_branch_stack_ = isa::max_branch_stack_with_barrier(gpu, info_.workgroup_size, size);
   }
   if (stress.tiny_register_file)
      max_footprint_ = std::min(max_footprint_, tiny_footprint + interface_footprint(shader));
}

isa::Resources Occupancy::resources(uint32_t footprint) const
{
   return {info_.stage, footprint, 0, info_.workgroup_size, info_.shared_bytes};
}

void Occupancy::note_arithmetic(uint32_t instructions, uint32_t of_16_bits)
{
   is_largely_16_bit_ = of_16_bits * instructions_per_16_bit_one > instructions;
}

uint32_t Occupancy::wave_size(uint32_t footprint) const
{
   if (info_.subgroup_size)
      return info_.subgroup_size;
   const uint32_t widest = isa::choose_wave_size(gpu_, resources(footprint));
   const bool keeps_enough =
      footprint <= isa::max_footprint_for_waves(gpu_, min_double_waves, widest);
   return keeps_enough || needs_double_waves() ? widest : gpu_.base_wave_size;
}

uint32_t Occupancy::resident_invocations(uint32_t footprint) const
{
   return waves(footprint) * wave_size(footprint);
}

uint32_t Occupancy::waves(uint32_t footprint) const
{
   return isa::resident_waves(gpu_, resources(footprint), wave_size(footprint));
}

uint32_t Occupancy::budget_for(uint32_t footprint) const
{
   const uint32_t size = wave_size(footprint);
   uint32_t budget =
      std::min(max_footprint_, isa::max_footprint_for_waves(gpu_, waves(footprint), size));
   while (budget > footprint && wave_size(budget) != size)
      --budget;
   return budget;
}

} // namespace halfpipe::adreno
