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
      } else if (part == Part::Header && line.starts_with("passes ")) {
         cases.back().passes = split_names(line.substr(7));
      } else if (part == Part::Header && line == "inexact") {
         cases.back().is_inexact = true;
      } else if (part == Part::Input && line == "expect") {
         cases.back().expected_offset = std::min(offset, text.size());
         part = Part::Expected;
      } else if (part == Part::Input ||
                 (part == Part::Header && !cases.back().passes.empty() && !is_blank)) {
         if (std::exchange(part, Part::Input) == Part::Header)
            cases.back().input_line = number;
         cases.back().input += line + '\n';
      } else if (part == Part::Expected && !is_blank) {
         cases.back().expected += line + '\n';
      } else if (!is_blank) {
         throw Error(part == Part::Header ? "expected 'passes'" : "expected 'case'", file, number);
      } else if (part == Part::Expected) {
         part = Part::Between;
      }
   }
   if (cases.empty() || part == Part::Header || part == Part::Input)
      throw Error("expected a case, with its input and 'expect'", file, number);
   return cases;
}

} // namespace halfpipe::nir
