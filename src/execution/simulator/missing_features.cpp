// Refuses an instruction that its generation can encode, but that the chosen GPU lacks.

#include "execution/simulator/executable.h"

namespace halfpipe::sim {
namespace {

using enum Opcode;

// Each returns the name of what the GPU lacks, or null.

const char* missing_scalar_feature(const Instruction& in, const GpuFeatures& gpu)
{
   const unsigned category = isa::category(in.opcode);
   if (gpu.scalar_alu)
      return nullptr;
   if (in.dst.is_shared() && category != 1)
      return in.u ? "ldc.u" : "scalar ALU";
   if (in.opcode == cov && in.dst.is_shared() && in.src[0].is_shared())
      return "conversion between shared registers (erratum 3)";
   if (is_one_of(in.opcode, ldc_k, ldg_k) && (in.src[0].is_shared() || in.src[2].is_shared()))
      return "shared source for ldc.k and ldg.k";
   return nullptr;
}

const char* missing_opcode(Opcode op, const GpuFeatures& gpu)
{
   const bool is_subgroup =
      is_one_of(op, getfiberid, getlast, brcst_active, movs) || is_quad_shuffle(op);
   const bool missing = (is_subgroup && !gpu.subgroups) || (op == dp2acc && !gpu.dp2acc) ||
                        (is_one_of(op, dp4acc, sad_s16, sad_s32) && !gpu.later_alu) ||
                        (op == alias_rt && !gpu.alias_rt);
   return missing ? isa::mnemonic(op) : nullptr;
}

const char* missing_alu_form(const Instruction& in, const GpuFeatures& gpu)
{
   if (!gpu.later_alu && is_select(in.opcode) && (in.src[0].neg || in.src[2].neg))
      return "(neg) on sel";
   if (!gpu.signed_dp4acc && in.opcode == dp4acc && in.high)
      return "dp4acc with a signed second source";
   if (!gpu.is_7xx() && in.opcode == movs && in.dst.half)
      return "working movs to a half register (erratum 2)";
   return nullptr;
}

const char* missing_memory_form(const Instruction& in, const GpuFeatures& gpu)
{
   const bool buffer_access = is_one_of(in.opcode, ldib_b, stib_b);
   if (!gpu.buffer_offsets && in.vector)
      return "isam.v";
   if (!gpu.buffer_offsets && buffer_access && in.offset)
      return "immediate offset on ldib and stib";
   if (!gpu.buffers_16_bit && buffer_access && !in.typed && isa::is_half(in.type))
      return "16-bit buffer access";
   if (!gpu.atomics_64_bit && in.type == isa::Type::U64)
      return "64-bit atomics";
   return nullptr;
}

} // namespace

void check_gpu_has(const Instruction& in, const GpuFeatures& gpu)
{
   for (const char* feature : {missing_opcode(in.opcode, gpu), missing_scalar_feature(in, gpu),
                               missing_alu_form(in, gpu), missing_memory_form(in, gpu)}) {
      if (feature)
         illegal("the {} has no {}", gpu.name, feature);
   }
}

} // namespace halfpipe::sim
