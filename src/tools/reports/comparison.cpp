#include "tools/reports/comparison.h"

#include "tools/common/console.h"
#include "util/error.h"
#include "util/text.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace halfpipe::tools {
namespace {

struct Figure {
   std::string name;
   int64_t value = 0;
};

using Figures = std::vector<Figure>;
/// Variants of a shader share its name, and keep the order of their lines.
using Replay = std::map<ShaderName, std::vector<Figures>>;

std::optional<int64_t> value_of(const Figures& figures, std::string_view name)
{
   const auto found = std::ranges::find(figures, name, &Figure::name);
   return found == figures.end() ? std::nullopt : std::optional(found->value);
}

/// Reads "12 inst, 3 nops".
Figures parse_figures(std::string_view text)
{
   Figures figures;
   while (true) {
      const std::string_view item = text.substr(0, text.find(", "));
      uint32_t value = 0;
      const auto [rest, error] = std::from_chars(item.data(), item.data() + item.size(), value);
      const std::string_view name = item.substr(rest - item.data());
      if (error != std::errc() || name.size() < 2 || name[0] != ' ')
         fail("expected a number and the name of a figure, not '{}'", item);
      figures.push_back({std::string(name.substr(1)), value});
      if (item.size() == text.size())
         break;
      text.remove_prefix(item.size() + 2);
   }

   const auto inst = value_of(figures, "inst");
   const auto sstall = value_of(figures, "sstall");
   const auto systall = value_of(figures, "systall");
   if (inst && sstall && systall)
      figures.push_back({"cycles", *inst + *sstall + *systall});
   return figures;
}

/// Lines of other kinds, such as times and diagnostics, are passed over.
void add_line(Replay& replay, std::string_view line)
{
   constexpr std::string_view marker = " shader: ";
   const size_t title_end = line.rfind(marker);
   const size_t dash = line.rfind(" - ", title_end);
   if (title_end == std::string_view::npos || dash == std::string_view::npos)
      return;
   const ShaderName shader = {std::string(line.substr(0, dash)),
                              std::string(line.substr(dash + 3, title_end - dash - 3))};
   line = line.substr(0, line.find_last_not_of(' ') + 1);
   replay[shader].push_back(
      parse_figures(line.substr(std::min(title_end + marker.size(), line.size()))));
}

Replay read_replay(const std::string& path)
{
   Replay replay;
   const std::string text = tabs_as_spaces(read_text_input(path));
   unsigned number = 0;
   for (const std::string_view line : split_lines(text)) {
      try {
         ++number;
         add_line(replay, line);
      } catch (const Error& error) {
         throw Error(error.what(), input_name(path), number);
      }
   }
   if (replay.empty())
      throw Error("it has no line of the form 'NAME - STAGE shader: ...'", input_name(path));
   return replay;
}

void add_change(Comparison& comparison, const std::string& name, const ShaderChange& shader)
{
   auto figure = std::ranges::find(comparison.figures, name, &FigureComparison::name);
   if (figure == comparison.figures.end())
      figure = comparison.figures.insert(figure, {.name = name});

   const auto [before, after] = shader.change;
   figure->total.before += before;
   figure->total.after += after;
   if (before == after)
      return;
   figure->affected.before += before;
   figure->affected.after += after;
   (is_worse(name, shader.change) ? figure->hurt : figure->helped).push_back(shader);
}

/// Unrolling makes the code longer and repeats its spills, but excuses nothing else.
bool is_excused_by_unrolling(const Figure& before)
{
   const bool is_spill = before.name == "stp" || before.name == "ldp";
   return before.name != "waves" && !(is_spill && before.value == 0);
}

void add_shader(Comparison& comparison, const ShaderName& shader, const Figures& before,
                const Figures& after)
{
   const Change loops{value_of(before, "loops").value_or(0), value_of(after, "loops").value_or(0)};
   const bool other_loops = loops.before != loops.after;
   ++comparison.shared;
   comparison.other_loops += other_loops;
   for (const Figure& figure : before) {
      const std::optional<int64_t> value = value_of(after, figure.name);
      if (!value)
         comparison.lost_figures.insert(figure.name);
      else if (!other_loops || figure.name == "loops")
         add_change(comparison, figure.name, {shader, {figure.value, *value}});
      else if (loops.after > loops.before || !is_excused_by_unrolling(figure))
         comparison.outside_totals.push_back({figure.name, {shader, {figure.value, *value}}});
   }
}

} // namespace

Comparison compare_replays(const std::string& before_path, const std::string& after_path)
{
   Replay before = read_replay(before_path);
   Replay after = read_replay(after_path);
   for (const auto& [shader, variants] : after)
      before.try_emplace(shader);

   Comparison comparison;
   for (const auto& [shader, old_variants] : before) {
      const std::vector<Figures>& new_variants = after[shader];
      const size_t shared = std::min(old_variants.size(), new_variants.size());
      for (size_t i = 0; i < shared; ++i)
         add_shader(comparison, shader, old_variants[i], new_variants[i]);
      comparison.lost.insert(comparison.lost.end(), old_variants.size() - shared, shader);
      comparison.gained.insert(comparison.gained.end(), new_variants.size() - shared, shader);
   }
   return comparison;
}

} // namespace halfpipe::tools
