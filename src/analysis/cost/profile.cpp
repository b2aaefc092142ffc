#include "analysis/cost/profile.h"

#include "adreno/isa/statistics.h"
#include "analysis/cost/conversions.h"
#include "compiler/nir/control_flow.h"
#include "compiler/spirv/embedded_source.h"
#include "inputs/file_names.h"
#include "inputs/other_languages.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#include <filesystem>
#include <map>
#include <numeric>

namespace halfpipe::cost {
namespace {

using isa::Opcode;

Cycles cycles_of(const isa::Instruction& in)
{
   Cycles cycles;
   cycles.by_unit[unsigned(unit_of(in.opcode))] = isa::issue_cycles(in);
   cycles.by_unit[unsigned(Unit::Idle)] += in.nops;
   return cycles;
}

/// Where a wave may go next, without back edges, so that a loop counts once. The preamble is
/// skipped, and both arms of a predicated if are issued.
SmallVector<uint32_t, 2> forward_successors(std::span<const ProfiledWord> code, uint32_t i)
{
   const isa::Instruction& in = code[i].in;
   if (in.opcode == Opcode::shps)
      return {i + in.target};
   if (in.opcode == Opcode::predt || in.opcode == Opcode::predf || in.target < 0)
      return {i + 1};
   return code[i].successors;
}

template <typename Better>
Cycles best_path(std::span<const ProfiledWord> code, Better better)
{
   std::vector<Cycles> from(code.size() + 1);
   for (uint32_t i = code.size(); i--;) {
      std::optional<Cycles> best;
      for (const uint32_t next : forward_successors(code, i)) {
         if (!best || better(from[next].total(), best->total()))
            best = from[next];
      }
      from[i] = best.value_or(Cycles{});
      if (!code[i].in_preamble)
         from[i] += cycles_of(code[i].in);
   }
   return from[0];
}

std::vector<Profile::Line> cost_by_line(std::span<const ProfiledWord> code, std::string_view source)
{
   const std::vector<uint32_t> live = count_live_halves(code);
   std::map<uint32_t, Profile::Line> by_number;
   for (size_t i = 0; i < code.size(); ++i) {
      Profile::Line& line = by_number[code[i].line];
      if (code[i].in_preamble) {
         line.preamble_cycles += cycles_of(code[i].in).total();
      } else {
         line.cycles += cycles_of(code[i].in);
         line.live_halves = std::max(line.live_halves, live[i]);
      }
   }

   const std::vector<std::string_view> texts = split_lines(source);
   std::vector<Profile::Line> lines;
   for (auto& [number, line] : by_number) {
      line.number = number;
      const std::string_view text = number - 1 < texts.size() ? texts[number - 1] : "";
      line.text = trimmed(text);
      lines.push_back(std::move(line));
   }
   return lines;
}

/// A module may name any file, so only what looks like a shader's source is read. The report can do
/// without it.
std::string source_text(const std::string& file, const StageSource* stage)
try {
   if (std::string text = stage ? spirv::embedded_source(stage->spirv, file) : ""; !text.empty())
      return text;
   std::error_code error;
   const bool is_source = inputs::language_of(file) || has_extension(file, ".glsl") ||
                          inputs::has_other_languages_name(file);
   return is_source && std::filesystem::is_regular_file(file, error) ? read_text_file(file) : "";
} catch (const Error&) {
   return "";
}

} // namespace

uint32_t Cycles::total() const
{
   return std::accumulate(by_unit.begin(), by_unit.end(), 0u);
}

Cycles& Cycles::operator+=(const Cycles& other)
{
   std::ranges::transform(by_unit, other.by_unit, by_unit.begin(), std::plus());
   return *this;
}

MainSource::MainSource(const nir::Shader& shader, std::span<const StageSource> stages)
{
   std::vector<size_t> counts(shader.files.size());
   for_each_instr(shader, [&](nir::Value, const nir::Instr& instr) {
      if (instr.position.line && instr.position.file < counts.size())
         ++counts[instr.position.file];
   });
   if (counts.empty())
      return;
   file = shader.files[std::ranges::max_element(counts) - counts.begin()];
   const auto stage = std::ranges::find(stages, shader.info.stage, &StageSource::stage);
   text = source_text(file, stage == stages.end() ? nullptr : &*stage);
}

Profile::Profile(const Program& program, Gpu gpu, const MainSource& source)
{
   const std::vector<ProfiledWord> code = decode_for_profile(program, gpu);
   shortest_path = best_path(code, std::less());
   longest_path = best_path(code, std::greater());
   for (const ProfiledWord& word : code) {
      const Unit unit = unit_of(word.in.opcode);
      if (word.in_preamble) {
         preamble += cycles_of(word.in);
      } else if (unit <= Unit::Special && category(word.in.opcode) != 1) {
         arithmetic += isa::issue_cycles(word.in);
         half_arithmetic += word.in.src[0].half ? isa::issue_cycles(word.in) : 0;
      }
   }

   file = source.file;
   lines = cost_by_line(code, source.text);
   conversions = explain_conversions(code, program);
}

} // namespace halfpipe::cost
