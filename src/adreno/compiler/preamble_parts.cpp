#include "adreno/compiler/preamble_parts.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using isa::Type;

/// Of samplers, and of other descriptors. The size of the cache is not known; Mesa stops here too.
constexpr unsigned max_prefetches = 32;
/// An index in the short form of a sample has 4 bits.
constexpr uint32_t short_indices = 1 << 4;

constexpr Operand no_result = Operand::reg(isa::reg::discard);

struct DescriptorPrefetch {
   isa::Instruction code;
   std::optional<isa::Instruction> a1; ///< The mova1 that it needs, if any.

   friend bool operator==(const DescriptorPrefetch&, const DescriptorPrefetch&) = default;
};

/// The coordinate is not read, but must be a register that an early preamble has.
isa::Instruction of_sample(uint8_t table, uint8_t texture, uint8_t sampler)
{
   return {.opcode = sam,
           .bindless = true,
           .table = table,
           .sampler = sampler,
           .texture = texture,
           .mask = 0xf,
           .dst = no_result,
           .src = {Operand::reg(isa::reg::first_shared)}};
}

isa::Instruction of_uniform_buffer(uint8_t table, int32_t entry)
{
   return {.opcode = ldc,
           .type = Type::U32,
           .bindless = true,
           .table = table,
           .count = 1,
           .dst = no_result,
           .src = {Operand::immediate(0), {}, Operand::immediate(entry)}};
}

/// A storage buffer, an image, or a texture without its sampler.
isa::Instruction of_resource(uint8_t table, int32_t entry)
{
   return {.opcode = resinfo_b,
           .type = Type::U32,
           .bindless = true,
           .table = table,
           .dimensions = 1,
           .count = 1,
           .dst = no_result,
           .src = {Operand{}, {}, Operand::immediate(entry)}};
}

bool filters(const Instr& instr)
{
   const Opcode op = instr.code.opcode;
   return instr.info().has_sampler && op != isam && op != isaml && op != isamm;
}

std::optional<DescriptorPrefetch> prefetch_for(const Function& function, const Instr& instr,
                                               const Block& block)
{
   const isa::Instruction& code = instr.code;
   if (!code.bindless || code.index_mode != isa::IndexMode::Immediate)
      return std::nullopt;
   if (filters(instr)) {
      DescriptorPrefetch prefetch{of_sample(code.table, code.texture, code.sampler)};
      prefetch.code.a1 = code.a1;
      if (code.a1)
         prefetch.a1 = function[function[function.address(instr)].def].code;
      return prefetch;
   }
   // Where a condition guards the use of a buffer or an image, its descriptor may not be valid.
   if (!block.unconditional)
      return std::nullopt;
   if (code.opcode == ldc)
      return DescriptorPrefetch{of_uniform_buffer(code.table, code.src[2].value)};
   return DescriptorPrefetch{
      of_resource(code.table, instr.info().has_texture ? code.texture : code.src[2].value)};
}

class PrefetchList {
public:
   void add(const DescriptorPrefetch& prefetch)
   {
      unsigned& count = counts_[prefetch.code.opcode == sam];
      if (count == max_prefetches || std::ranges::count(added_, prefetch))
         return;
      ++count;
      added_.push_back(prefetch);

      constexpr RegisterRange a1 = {.first = isa::reg::a1, .count = 1, .half = true};
      AsmLine line{prefetch.code};
      if (prefetch.a1) {
         lines.push_back({.code = *prefetch.a1, .dst = a1});
         lines.back().code.dst = Operand::reg(a1.first, a1.half);
         line.src.back() = a1;
      }
      lines.push_back(line);
   }

   std::vector<AsmLine> lines;

private:
   std::vector<DescriptorPrefetch> added_;
   std::array<unsigned, 2> counts_{};
};

void add_to_outputs(const ColorAlias& alias, Program& program)
{
   const uint8_t attachment = alias.component / registers_per_vec4;
   auto output = std::ranges::find_if(program.outputs, [&](const Output& other) {
      return other.kind == Output::Kind::Color && other.index == attachment;
   });
   if (output == program.outputs.end()) {
      output = program.outputs.insert(
         output, {Output::Kind::Color, attachment, {isa::reg::discard, alias.value.half}});
   }
   output->mask |= 1U << alias.component % registers_per_vec4;
   program.aliased_colors |= 1U << alias.component;
}

} // namespace

std::vector<AsmLine> prefetch_descriptors(const Function& body)
{
   PrefetchList list;
   for (const ShaderInput& input : body.inputs) {
      const Prefetch& sample = input.prefetch;
      if (input.kind == ShaderInput::Kind::Prefetch &&
          sample.texture_table == sample.sampler_table &&
          std::max(sample.texture, sample.sampler) < short_indices)
         list.add({of_sample(sample.texture_table, sample.texture, sample.sampler)});
   }
   for (const Block& block : body.blocks) {
      for (const InstrId id : block.instrs) {
         if (const auto prefetch = prefetch_for(body, body[id], block))
            list.add(*prefetch);
      }
   }
   return std::move(list.lines);
}

std::vector<AsmLine> alias_colors(const Function& body, Program& program)
{
   std::vector<AsmLine> lines;
   bool has_waited = false;
   for (const ColorAlias& alias : body.color_aliases) {
      add_to_outputs(alias, program);
      AsmLine& line = lines.emplace_back();
      line.code = {.opcode = alias_rt,
                   .type = alias.value.half ? Type::U16 : Type::U32,
                   .offset = alias.component,
                   .src = {alias.value}};
      // The preamble may have written the constant.
      if (alias.value.kind == Operand::Kind::Const)
         line.waits_for_all = !std::exchange(has_waited, true);
   }
   return lines;
}

} // namespace halfpipe::adreno
