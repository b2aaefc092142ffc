// From lines to words. Nops ride on the instruction before them where it has the bits, and runs of
// like instructions become one with a repeat, so that the code takes less of the cache.

#include "adreno/compiler/code.h"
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
   return (category == 2 || category == 3) && code.repeat == 0;
}

/// Where the helpers can stop: the first nop that all fibers pass after the last use of a helper.
const Line* last_helper_line(const Code& code, const Program& program)
{
   if (program.helpers == Program::Helpers::None)
      return nullptr;
   const auto last_use = std::find_if(code.lines.rbegin(), code.lines.rend(),
                                      [](const Line& line) { return line.uses_helpers; });
   if (last_use == code.lines.rend())
      return nullptr;
   const auto found = std::find_if(last_use.base(), code.lines.end(), [](const Line& line) {
      return line.unconditional && line.nops_before;
   });
   return found == code.lines.end() ? nullptr : &*found;
}

/// No repetition may read what an earlier one wrote, though a mad's addend would be ready in time.
bool reads_result_of(const isa::Instruction& reader, const isa::Instruction& repeated)
{
   return std::ranges::any_of(reader.src, [&](const Operand& source) {
      return source.kind == Operand::Kind::Register && source.half == repeated.dst.half &&
             source.value >= repeated.dst.value &&
             source.value <= repeated.dst.value + repeated.repeat;
   });
}

/// Makes `first` repeat once more if that would do just what `next` does.
bool extend_repeat(isa::Instruction& first, const isa::Instruction& next)
{
   const unsigned category = isa::info(first.opcode).category;
   const int step = first.repeat + 1;
   if (next.opcode != first.opcode || category < 1 || category > 3 || step > max_repeat ||
       first.opcode == Opcode::bary_f || first.opcode == Opcode::flat_b ||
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
   explicit Assembler(Program& program) : lines_(program.source_lines) {}

   void add(const Line& line, bool stops_helpers);

   std::vector<isa::Instruction> words;

private:
   void push(isa::Instruction code, uint32_t source_line);

   std::vector<uint32_t>& lines_;
   bool rejoins_ = false;
};

void Assembler::push(isa::Instruction code, uint32_t source_line)
{
   code.jp = std::exchange(rejoins_, false);
   words.push_back(code);
   lines_.push_back(source_line);
}

void Assembler::add(const Line& line, bool stops_helpers)
{
   rejoins_ = line.code.jp;
   const bool follows = !words.empty() && !line.is_target && !line.code.jp;
   if (follows && !line.nops_before && lines_.back() == line.source_line &&
       extend_repeat(words.back(), line.code))
      return;

   // A nop with a flag stands alone: the last, so that it waits least, unless resinfo needs it
   // first.
   const bool flagged = line.ss_on_nop || stops_helpers;
   const isa::Instruction flagged_nop = {.ss = line.ss_on_nop, .eq = stops_helpers};
   const bool flagged_first = !words.empty() && words.back().opcode == Opcode::resinfo_b;
   int nops = line.nops_before - flagged;
   if (flagged && flagged_first)
      push(flagged_nop, line.source_line);
   if (follows && takes_trailing_nops(words.back()))
      nops -= words.back().nops = std::min(nops, max_trailing_nops);
   for (; nops > 0; nops -= max_nops_in_one)
      push({.repeat = static_cast<uint8_t>(std::min(nops, max_nops_in_one) - 1)}, line.source_line);
   if (flagged && !flagged_first)
      push(flagged_nop, line.source_line);
   push(line.code, line.source_line);
}

} // namespace

void assemble(const Code& code, Gpu gpu, Program& program)
{
   const Line* last_helper = last_helper_line(code, program);
   Assembler assembler(program);
   assembler.words.reserve(code.lines.size() + code.lines.size() / 2);
   std::vector<uint32_t> starts;
   std::vector<std::pair<uint32_t, Label>> branches;
   starts.reserve(code.lines.size());
   for (const Line& line : code.lines) {
      starts.push_back(assembler.words.size());
      assembler.add(line, &line == last_helper);
      if (line.target)
         branches.emplace_back(assembler.words.size() - 1, line.target);
   }
   for (const auto& [word, label] : branches)
      assembler.words[word].target = static_cast<int32_t>(starts[code.labels[label]] - word);

   program.code = isa::encode_program(assembler.words);
   program.source_lines.resize(program.code.size());
   isa::fill_statistics(program, gpu, assembler.words);
}

} // namespace halfpipe::adreno
