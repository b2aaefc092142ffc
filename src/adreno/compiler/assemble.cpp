// Encodes the lines. Two compressions make the code take less of the instruction cache. Nops fold
// into the instruction before them, if it has the bits for that. Equal instructions on consecutive
// registers become one with a repeat count:
//
//    mul.f r0.x, r1.x, c0.x
//    mul.f r0.y, r1.y, c0.x       ->      (rpt1)mul.f r0.x, (r)r1.x, c0.x

#include "adreno/compiler/assembly.h"
#include "adreno/compiler/delays.h"
#include "adreno/isa/encode.h"
#include "adreno/isa/statistics.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

constexpr int max_trailing_nops = 3;
constexpr int max_repeat = 3;
constexpr int max_nops_in_one = 6;

bool takes_trailing_nops(const isa::Instruction& code)
{
   const unsigned category = isa::info(code.opcode).category;
   return (category == isa::cat::alu2 || category == isa::cat::alu3) && code.repeat == 0;
}

/// Where (eq) can stop the helper invocations: the first line with a nop that every invocation
/// runs, after the last line that needs them.
const AsmLine* last_helper_line(const Assembly& assembly, const Program& program)
{
   if (program.helpers == Program::Helpers::None)
      return nullptr;
   const auto last_use = std::find_if(assembly.lines.rbegin(), assembly.lines.rend(),
                                      [](const AsmLine& line) { return line.uses_helpers; });
   if (last_use == assembly.lines.rend())
      return nullptr;
   const auto found = std::find_if(last_use.base(), assembly.lines.end(), [](const AsmLine& line) {
      return line.unconditional && line.nops_before;
   });
   return found == assembly.lines.end() ? nullptr : &*found;
}

/// No repetition may read what an earlier one wrote, though a mad's addend would be ready in time.
bool reads_result_of(const isa::Instruction& next, const isa::Instruction& repeated)
{
   return std::ranges::any_of(next.src, [&](const Operand& source) {
      return source.kind == Operand::Kind::Register && source.half == repeated.dst.half &&
             source.value >= repeated.dst.value &&
             source.value <= repeated.dst.value + repeated.repeat;
   });
}

bool may_repeat(Opcode opcode)
{
   using enum Opcode;
   return is_alu(isa::info(opcode)) && opcode != bary_f && opcode != flat_b && opcode != dp2acc &&
          opcode != dp4acc && opcode != movs;
}

/// Makes `first` repeat once more if that would do just what `next` does.
bool extend_repeat(isa::Instruction& first, const isa::Instruction& next)
{
   const int step = first.repeat + 1;
   if (next.opcode != first.opcode || !may_repeat(first.opcode) || step > max_repeat ||
       first.dst.kind != Operand::Kind::Register || next.dst.value >= isa::reg::first_shared ||
       next.dst.value != first.dst.value + step || reads_result_of(next, first))
      return false;

   isa::Instruction repeated = first;
   isa::Instruction last = first;
   last.repeat = 0;
   last.sy = last.ss = last.jp = false;
   last.dst.value += step;
   for (size_t i = 0; i < first.src.size(); ++i) {
      const Operand::Kind kind = first.src[i].kind;
      if (kind == Operand::Kind::RelativeConst || kind == Operand::Kind::RelativeRegister)
         return false;
      if (step == 1 && (kind == Operand::Kind::Register || kind == Operand::Kind::Const))
         repeated.src[i].advances = next.src[i].value != first.src[i].value;
      last.src[i].value += repeated.src[i].advances ? step : 0;
      last.src[i].advances = false;
   }
   if (last != next)
      return false;
   first = repeated;
   ++first.repeat;
   return true;
}

class Assembler {
public:
   Assembler(const Assembly& assembly, Program& program)
      : assembly_(assembly), lines_(program.source_lines)
   {
   }

   void add(const AsmLine& line, bool stops_helpers);

   std::vector<isa::Instruction> words;

private:
   void push(isa::Instruction code, uint32_t source_line);
   void pad_to_fit(size_t group_size, uint32_t source_line);
   void add_with_aliases(const AsmLine& line);

   const Assembly& assembly_;
   std::vector<uint32_t>& lines_;
   bool pending_jp_ = false;
};

void Assembler::push(isa::Instruction code, uint32_t source_line)
{
   code.jp = std::exchange(pending_jp_, false);
   words.push_back(code);
   lines_.push_back(source_line);
}

/// Aliases and their sample must lie in one cache line (erratum 1 of the 7xx). The padding is free
/// as long as the last word has nops to give up.
void Assembler::pad_to_fit(size_t group_size, uint32_t source_line)
{
   const size_t room = isa::code_alignment - words.size() % isa::code_alignment;
   if (group_size <= room)
      return;
   isa::Instruction& last = words.back();
   uint8_t& spare = last.opcode == Opcode::nop ? last.repeat : last.nops;
   spare -= std::min<size_t>(spare, room);
   for (size_t i = 0; i < room; ++i)
      push({}, source_line);
}

void Assembler::add_with_aliases(const AsmLine& line)
{
   SmallVector<isa::Instruction, 4> group;
   for (const NamedRegister source : assembly_.named_sources(line)) {
      if (source.is_alias()) {
         group.push_back({.opcode = Opcode::alias_tex,
                          .type = source.half ? isa::Type::U16 : isa::Type::U32,
                          .dst = Operand::reg(source.name, source.half),
                          .src = {Operand::reg(source.reg, source.half)}});
      }
   }
   group[0].count = group.size() - 1;
   group.push_back(line.code);
   group[0].ss = line.code.ss; // A sample has no bit for it.
   group.back().ss = false;
   group[0].sy = line.code.sy && line.follows_barrier;
   group.back().sy = line.code.sy && !line.follows_barrier;

   pad_to_fit(group.size(), line.source_line);
   for (const isa::Instruction& word : group)
      push(word, line.source_line);
}

void Assembler::add(const AsmLine& line, bool stops_helpers)
{
   pending_jp_ = line.code.jp;
   const bool follows = !words.empty() && !line.is_target && !line.code.jp;
   if (follows && !line.nops_before && lines_.back() == line.source_line &&
       extend_repeat(words.back(), line.code))
      return;

   // A nop with a flag is an instruction of its own. It comes last, where it stalls least. Only
   // after resinfo does it come first, because the very next instruction must carry (ss).
   const bool flagged = line.ss_on_nop || stops_helpers;
   const isa::Instruction flagged_nop = {.ss = line.ss_on_nop, .eq = stops_helpers};
   const bool flagged_first = !words.empty() && needs_ss_at_once(words.back());
   int nops = line.nops_before - flagged;
   if (flagged && flagged_first)
      push(flagged_nop, line.source_line);
   if (follows && takes_trailing_nops(words.back()))
      nops -= words.back().nops = std::min(nops, max_trailing_nops);
   for (; nops > 0; nops -= max_nops_in_one)
      push({.repeat = static_cast<uint8_t>(std::min(nops, max_nops_in_one) - 1)}, line.source_line);
   if (flagged && !flagged_first)
      push(flagged_nop, line.source_line);
   if (line.has_aliases)
      add_with_aliases(line);
   else
      push(line.code, line.source_line);
}

} // namespace

void assemble(const Assembly& assembly, Gpu gpu, Program& program)
{
   const AsmLine* last_helper = last_helper_line(assembly, program);
   Assembler assembler(assembly, program);
   assembler.words.reserve(assembly.lines.size() + assembly.lines.size() / 2);
   std::vector<uint32_t> starts;
   std::vector<std::pair<uint32_t, Label>> branches;
   starts.reserve(assembly.lines.size());
   for (const AsmLine& line : assembly.lines) {
      starts.push_back(assembler.words.size());
      assembler.add(line, &line == last_helper);
      if (line.target)
         branches.emplace_back(assembler.words.size() - 1, line.target);
   }
   for (const auto& [word, label] : branches)
      assembler.words[word].target = static_cast<int32_t>(starts[assembly.labels[label]] - word);

   program.code = isa::encode_program(assembler.words, isa::gpu_info(gpu).generation);
   program.source_lines.resize(program.code.size());
   isa::fill_statistics(program, gpu, assembler.words);
}

} // namespace halfpipe::adreno
