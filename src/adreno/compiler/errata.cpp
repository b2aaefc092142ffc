// Faults of particular GPUs that are mended once the code is laid out. Section 11 of
// docs/adreno/a7xx.md lists them, under the numbers given here.

#include "adreno/compiler/assembly.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using enum Opcode;

/// Erratum 4. The fetch that is added has no result, so its barycentrics may be anything.
void move_ei_off_flat_fetch(Assembly& assembly)
{
   const auto flat = std::ranges::find_if(assembly.lines, [](const AsmLine& line) {
      return line.code.opcode == flat_b && line.code.ei;
   });
   if (flat == assembly.lines.end())
      return;

   // The line after the fetch may be the top of a loop, so the new fetch takes the old one's place,
   // and a copy of the old one goes before it.
   AsmLine original = *flat;
   original.code.ei = false;
   flat->code = {.opcode = bary_f,
                 .ei = true,
                 .dst = Operand::reg(isa::reg::discard),
                 .src = {Operand::immediate(0), Operand::reg(0)}};
   flat->dst = {};
   flat->src = {RegisterRange{}, RegisterRange{.first = 0, .count = 2}};
   assembly.insert(flat - assembly.lines.begin(), original);
}

/// Erratum 6.
void end_with_lock(Assembly& assembly)
{
   const uint32_t position = assembly.lines.size() - 1;
   assembly.insert(position, {.code = {.opcode = unlock}});
   assembly.insert(position, {.code = {.opcode = lock, .jp = true}, .waits_for_all = true});
}

bool reads_constant(const AsmLine& line)
{
   return std::ranges::any_of(line.code.src, [](const Operand& source) {
      return source.kind == Operand::Kind::Const || source.kind == Operand::Kind::RelativeConst;
   });
}

/// Whether the body may be left with one ALU instruction, which reads a constant. Several lines
/// count as one if a repeat count could merge them.
bool may_have_lone_constant_read(std::span<const AsmLine> body)
{
   constexpr unsigned most_in_one_repeat = 4;
   const AsmLine* first = nullptr;
   unsigned count = 0;
   for (const AsmLine& line : body) {
      if (!is_alu(line.info()))
         continue;
      first = first ? first : &line;
      if (++count > most_in_one_repeat || !reads_constant(line) ||
          line.code.opcode != first->code.opcode)
         return false;
   }
   return count > 0;
}

/// Erratum 8. A register that is moved to itself keeps its value.
void add_second_alu(Assembly& assembly, Program& program)
{
   if (!may_have_lone_constant_read(
          std::span(assembly.lines).subspan(assembly.labels[assembly.body])))
      return;
   constexpr RegisterRange reg = {.first = registers_per_vec4 - 1, .count = 1};
   AsmLine move{.code = {.opcode = mov,
                         .type = isa::Type::U32,
                         .src_type = isa::Type::U32,
                         .dst = Operand::reg(reg.first),
                         .src = {Operand::reg(reg.first)}},
                .dst = reg,
                .src = {reg}};
   assembly.insert(assembly.labels[assembly.body], move);
   program.footprint = std::max(program.footprint, 1U);
}

/// An early preamble of the 7xx can load a1.x only with (r) on the source. Section 8 has this one.
void mark_early_a1_loads(Assembly& assembly)
{
   for (AsmLine& line : std::span(assembly.lines).first(assembly.labels[assembly.body]))
      line.code.src[0].advances |= line.code.opcode == mova1;
}

} // namespace

void work_around_errata(Assembly& assembly, const isa::GpuInfo& gpu, Program& program)
{
   const isa::Errata& errata = gpu.errata;
   if (program.early_preamble && gpu.generation == isa::Generation::A7xx)
      mark_early_a1_loads(assembly);
   if (errata.flat_ignores_ei)
      move_ei_off_flat_fetch(assembly);
   if (errata.lone_alu_cannot_read_constant)
      add_second_alu(assembly, program);
   if (errata.compute_ends_with_lock && program.stage == Stage::Compute)
      end_with_lock(assembly);
}

} // namespace halfpipe::adreno
