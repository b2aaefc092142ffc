#include "tools/profile.h"
#include "util/format.h"

#include <algorithm>

namespace halfpipe::tools {
namespace {

constexpr size_t max_source_width = 64;

std::string cycles_row(std::string_view label, const Cycles& cycles)
{
   std::string row = fmt::format("  {:<16}{:>5}", label, cycles.total());
   for (size_t unit = 0; unit < unit_names.size(); ++unit)
      row +=
         fmt::format("  {:>{}}", cycles.by_unit[unit], std::string_view(unit_names[unit]).size());
   return row + '\n';
}

std::string line_name(uint32_t number)
{
   return number ? std::to_string(number) : "none";
}

std::string line_row(const Profile::Line& line)
{
   const auto or_blank = [](double count) { return count > 0 ? fmt::format("{:g}", count) : ""; };
   const std::string shown = fmt::format("{:.{}}", line.text, max_source_width); // In characters.
   std::string row = fmt::format("  {:>6}  {:>6}  {:>8}  {:>4}  {}", line_name(line.number),
                                 or_blank(line.cycles.total()), or_blank(line.preamble_cycles),
                                 or_blank(line.live_halves / 2.0), shown);
   row.erase(row.find_last_not_of(' ') + 1);
   return row + (line.text.size() > shown.size() ? "...\n" : "\n");
}

} // namespace

std::string Profile::as_text() const
{
   std::string text;
   if (arithmetic) {
      text += fmt::format("  {:<16}{:.0f}% of {} operations\n", "in 16 bits",
                          100.0 * half_arithmetic / arithmetic, arithmetic);
   }
   text += fmt::format("\n  {:<16}total", "cycles");
   for (const char* name : unit_names)
      text += fmt::format("  {}", name);
   text +=
      '\n' + cycles_row("shortest path", shortest_path) + cycles_row("longest path", longest_path);
   if (preamble.total())
      text += cycles_row("preamble", preamble);

   if (std::ranges::any_of(lines, &Line::number)) {
      text += fmt::format("\n    line  cycles  preamble  live  {}\n", file);
      for (const Line& line : lines)
         text += line_row(line);
   }
   if (!conversions.empty())
      text += "\n    line  conversions\n";
   for (const Conversion& one : conversions) {
      text += fmt::format("  {:>6}  {} x {} to {}: {}\n", line_name(one.line), one.count, one.from,
                          one.to, one.reason);
   }
   return text;
}

} // namespace halfpipe::tools
