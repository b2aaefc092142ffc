#include "compiler/nir/tests/pass_cases.h"

#include "util/error.h"

#include <algorithm>
#include <sstream>

namespace halfpipe::nir {
namespace {

std::vector<std::string> split_names(std::string text)
{
   std::ranges::replace(text, ',', ' ');
   std::istringstream words(text);
   std::vector<std::string> names;
   for (std::string name; words >> name;)
      names.push_back(name);
   return names;
}

struct KeySwitch {
   std::string_view name;
   bool PipelineKey::*field;
};

constexpr KeySwitch key_switches[] = {
   {"robust_buffer_access", &PipelineKey::robust_buffer_access},
   {"multiview", &PipelineKey::multiview},
   {"dispatch_base", &PipelineKey::dispatch_base},
};

/// Returns false if `switches` lacks one of the names.
bool turn_on(auto& settings, const auto& switches, const std::string& names)
{
   for (const std::string& name : split_names(names)) {
      const auto found =
         std::ranges::find_if(switches, [&](const auto& each) { return each.name == name; });
      if (found == std::end(switches))
         return false;
      settings.*found->field = true;
   }
   return true;
}

/// Reads a line between `case` and the input. Returns false if it is none that may stand there.
bool read_setting(PassCase& test, const std::string& line)
{
   if (line.starts_with("key "))
      return turn_on(test.key, key_switches, line.substr(4));
   if (line.starts_with("stress "))
      return turn_on(test.stress, stress_switches, line.substr(7));

   if (line.starts_with("passes "))
      test.passes = split_names(line.substr(7));
   else if (line == "inexact")
      test.is_inexact = true;
   else if (line == "binning")
      test.is_binning = true;
   else
      return false;
   return true;
}

} // namespace

std::vector<PassCase> read_pass_cases(const std::string& text, const std::string& file)
{
   enum class Part : uint8_t { Between, Header, Input, Expected };
   Part part = Part::Between;
   std::vector<PassCase> cases;
   std::istringstream lines(text);
   unsigned number = 0;
   size_t offset = 0;
   for (std::string line; std::getline(lines, line);) {
      ++number;
      offset += line.size() + 1;
      const bool is_blank = line.empty() || line.starts_with('#');
      if (line.starts_with("case ") && (part == Part::Between || part == Part::Expected)) {
         cases.push_back({.name = line.substr(5), .line = number});
         part = Part::Header;
      } else if (part == Part::Header && line.starts_with("shader ")) {
         if (cases.back().passes.empty())
            throw Error("expected 'passes'", file, number);
         cases.back().input = line + '\n';
         cases.back().input_line = number;
         part = Part::Input;
      } else if (part == Part::Header) {
         if (!is_blank && !read_setting(cases.back(), line))
            throw Error("expected a known setting or 'shader', not '" + line + "'", file, number);
      } else if (part == Part::Input && line == "expect") {
         cases.back().expected_offset = std::min(offset, text.size());
         part = Part::Expected;
      } else if (part == Part::Input && line == "expect no change") {
         cases.back().expects_no_change = true;
         part = Part::Between;
      } else if (part == Part::Input) {
         cases.back().input += line + '\n';
      } else if (part == Part::Expected && !is_blank) {
         cases.back().expected += line + '\n';
      } else if (!is_blank) {
         throw Error("expected 'case'", file, number);
      } else if (part == Part::Expected) {
         part = Part::Between;
      }
   }
   if (cases.empty() || part == Part::Header || part == Part::Input)
      throw Error("expected a case, with its input and 'expect'", file, number);
   return cases;
}

} // namespace halfpipe::nir
