// The preamble fills those parts of the constant file that the driver does not load: on every GPU,
// the uniform buffers that are updated after bind; and on the a750 nearly all, as with Qualcomm's
// driver and Mesa's. Each load that a driver would have done becomes a copy:
//
//    push constants       stsc.u32 c[0], 0, 16
//    a uniform buffer     mova1 a1.x, 16
//                         ldc.4.k.imm.base0 c[a1.x], 0, 2
//
// The a750's immediates lie in the constant data, and its driver values have a buffer too, so both
// are copied like any uniform buffer. Section 8 of docs/adreno/a7xx.md has the rules.

#include "adreno/compiler/constant_copies.h"

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using Source = ConstantLoad::Source;

constexpr uint32_t vec4_bytes = 16;
constexpr uint32_t max_vec4s_in_one_copy = 256;

class Copier {
public:
   explicit Copier(const isa::GpuInfo& gpu) : gpu_(gpu) {}

   void copy_push_constants(const ConstantLoad& load)
   {
      assert(!gpu_.errata.last_stsc_is_repeated);
      lines.push_back({{.opcode = stsc,
                        .type = isa::Type::U32,
                        .count = static_cast<uint16_t>(load.words),
                        .offset = static_cast<int32_t>(load.offset / 4),
                        .dst = Operand::constant(static_cast<int32_t>(load.first_word))}});
   }

   void copy_from_buffer(const ConstantLoad& load)
   {
      const uint32_t vec4s = load.words / 4;
      for (uint32_t done = 0; done < vec4s; done += max_vec4s_in_one_copy) {
         AsmLine copy{{.opcode = ldc_k, .type = isa::Type::U32}};
         copy.code.count = std::min(vec4s - done, max_vec4s_in_one_copy);
         set_source(copy, 0, load.offset / vec4_bytes + done);
         set_buffer(copy, load);
         copy.src.back() = set_a1(load.first_word + 4 * done);
         lines.push_back(copy);
      }
   }

   std::vector<AsmLine> lines;

private:
   RegisterRange add_move(Opcode opcode, isa::Type type, uint8_t reg, uint32_t value)
   {
      const bool half = isa::is_half(type);
      const RegisterRange range = {.first = reg, .count = 1, .half = half};
      lines.push_back({.code = {.opcode = opcode,
                                .type = type,
                                .src_type = type,
                                .dst = Operand::reg(reg, half),
                                .src = {Operand::immediate(static_cast<int32_t>(value), half)}},
                       .dst = range});
      return range;
   }

   RegisterRange set_a1(uint32_t word)
   {
      return add_move(mova1, isa::Type::U16, isa::reg::a1, word);
   }

   /// A number that the instruction cannot hold goes through a shared register.
   void set_source(AsmLine& copy, unsigned source, uint32_t value)
   {
      if (value <= static_cast<uint32_t>(gpu_.max_cat6_immediate)) {
         copy.code.src[source] = Operand::immediate(static_cast<int32_t>(value));
         return;
      }
      assert(gpu_.has_scalar_alu);
      copy.src[source] = add_move(mov, isa::Type::U32, exchange_register + source, value);
      copy.code.src[source] = Operand::reg(copy.src[source].first);
   }

   void set_buffer(AsmLine& copy, const ConstantLoad& load)
   {
      copy.code.bindless = load.source == Source::UniformBuffer;
      copy.code.table = load.table;
      const uint32_t bound =
         load.source == Source::DriverValues ? driver_values_buffer : constant_data_buffer;
      set_source(copy, 2, copy.code.bindless ? load.entry : bound);
      if (copy.src[2].count)
         copy.code.index_mode = isa::IndexMode::Uniform;
   }

   const isa::GpuInfo& gpu_;
};

} // namespace

std::vector<AsmLine> copy_constants_in_preamble(std::span<const ConstantLoad> copies,
                                                const isa::GpuInfo& gpu)
{
   Copier copier(gpu);
   for (const ConstantLoad& load : copies) {
      if (load.source == Source::PushConstants)
         copier.copy_push_constants(load);
      else
         copier.copy_from_buffer(load);
   }
   return std::move(copier.lines);
}

} // namespace halfpipe::adreno
