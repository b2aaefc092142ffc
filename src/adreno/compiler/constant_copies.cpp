// On the a750, both Qualcomm's driver and Mesa's leave it to the preamble to fill the constant
// file, so we do too. Each load that a driver would have done becomes a copy:
//
//    push constants       stsc.u32 c[0], 0, 16
//    a uniform buffer     mova1 a1.x, 16
//                         ldc.4.k.imm.base0 c[a1.x], 0, 2
//
// The immediates join the constant data, and the driver values have a buffer too, so both are
// copied like any uniform buffer. Section 8 of docs/adreno/a7xx.md has the rules.

#include "adreno/compiler/constant_copies.h"

#include "adreno/nir/constant_file.h"
#include "util/bits.h"

#include <cstring>

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using Source = ConstantLoad::Source;

constexpr uint32_t vec4_bytes = 16;
constexpr uint32_t max_vec4s_in_one_copy = 256;
/// The size of the buffer that stsc reads. Only a kernel's arguments can be larger.
constexpr uint32_t push_buffer_bytes = 256;

bool stays_with_driver(const ConstantLoad& load, const Program& program)
{
   // An indirect draw writes these into the constant file itself.
   if (load.source == Source::DriverValues)
      return input_source(program.stage) == InputSource::Attributes;
   return load.source == Source::PushConstants && load.offset + 4 * load.words > push_buffer_bytes;
}

/// Appends the immediates to the constant data, and makes `load` read them there.
void move_immediates_to_data(ConstantLoad& load, Program& program)
{
   std::vector<uint8_t>& data = program.constant_data;
   load.source = Source::ConstantData;
   load.offset = align_up(data.size(), copy_alignment * vec4_bytes);
   data.resize(load.offset + 4 * program.immediates.size());
   std::memcpy(&data[load.offset], program.immediates.data(), 4 * program.immediates.size());
   program.immediates.clear();
}

class Copier {
public:
   explicit Copier(const isa::GpuInfo& gpu) : gpu_(gpu) {}

   void copy_push_constants(const ConstantLoad& load)
   {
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

std::vector<AsmLine> copy_constants_in_preamble(Program& program, const isa::GpuInfo& gpu)
{
   assert(!gpu.errata.last_stsc_is_repeated);
   Copier copier(gpu);
   for (ConstantLoad load : std::exchange(program.constant_loads, {})) {
      if (load.source == Source::Immediates)
         move_immediates_to_data(load, program);
      if (stays_with_driver(load, program))
         program.constant_loads.push_back(load);
      else if (load.source == Source::PushConstants)
         copier.copy_push_constants(load);
      else
         copier.copy_from_buffer(load);
   }
   return std::move(copier.lines);
}

} // namespace halfpipe::adreno
