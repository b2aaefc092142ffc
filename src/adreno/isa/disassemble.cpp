#include "adreno/isa/disassemble.h"

#include "adreno/isa/decode.h"
#include "adreno/isa/opcode_info.h"
#include "adreno/isa/printer.h"
#include "adreno/isa/statistics.h"
#include "util/bit_set.h"
#include "util/format.h"

namespace halfpipe::isa {
namespace {

/// The index of the word that the instruction at `index` branches to, if that is in the program.
std::optional<size_t> label_of(const Instruction& in, size_t index, size_t size)
{
   const size_t target = index + in.target;
   return info(in.opcode).has_target && target < size ? std::optional(target) : std::nullopt;
}

unsigned components(Preload::Kind kind)
{
   using enum Preload::Kind;
   switch (kind) {
   case LocalId:
   case WorkgroupId: return 3;
   case PerspPixel:
   case PerspCentroid:
   case PerspSample:
   case LinearPixel:
   case LinearCentroid:
   case LinearSample:
   case FragCoordXy:
   case FragCoordZw: return 2;
   case LocalIndex:
   case VertexId:
   case InstanceId:
   case ViewIndex:
   case CenterW:
   case Face:
   case SampleId:
   case SampleMask: break;
   }
   return 1;
}

void declare(std::string& out, std::string_view what, Register first, const std::string& extent)
{
   out += fmt::format("@{}(", what);
   print_operand(out, Operand::reg(first.number, first.half));
   out += fmt::format(") {}\n", extent);
}

std::string write_mask(uint64_t mask)
{
   return fmt::format("wrmask={:#x}", mask);
}

} // namespace

std::string to_string(const Instruction& instruction)
{
   std::string text;
   print_instruction(text, instruction);
   return text;
}

std::string disassemble(std::span<const uint64_t> code)
{
   std::vector<std::optional<Instruction>> decoded;
   BitSet labelled(code.size());
   for (size_t i = 0; i < code.size(); ++i) {
      const std::optional<Instruction>& in = decoded.emplace_back(decode(code[i]));
      if (const auto label = in ? label_of(*in, i, code.size()) : std::nullopt)
         labelled.insert(*label);
   }

   std::string out;
   for (size_t i = 0; i < code.size(); ++i) {
      if (labelled.contains(i))
         out += fmt::format("l{}:\n", i);
      if (decoded[i])
         print_instruction(out, *decoded[i],
                           {.label = label_of(*decoded[i], i, code.size()), .exact_floats = true});
      else
         out += fmt::format("raw {:#018x}", code[i]);
      out += '\n';
   }
   return out;
}

std::string listing(std::string_view name, const Program& program)
{
   std::string out = fmt::format("; shader {} {}\n", name, shader_db_stage(program));
   if (program.stage != Stage::Vertex)
      out += fmt::format("@wave({})\n", program.wave_size);
   for (const Preload& preload : program.preloads)
      declare(out, "in", preload.reg, write_mask(bit_mask(components(preload.kind))));
   for (const Attribute& attribute : program.attributes)
      declare(out, "in", attribute.reg, write_mask(attribute.mask));
   for (const Prefetch& prefetch : program.prefetches)
      declare(out, "tex", prefetch.reg, write_mask(prefetch.mask));
   for (const Output& output : program.outputs)
      declare(out, "out", output.reg, write_mask(output.mask));
   for (const RegisterArray& array : program.arrays)
      declare(out, "array", array.reg, fmt::format("size={}", array.length));
   return out + disassemble(program.code);
}

} // namespace halfpipe::isa
