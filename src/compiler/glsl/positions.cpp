#include "compiler/glsl/positions.h"

#include "compiler/glsl/editor.h"

#include <algorithm>
#include <charconv>

namespace halfpipe::glsl {
namespace {

constexpr std::string_view label_prefix = "<unit>";

/// Makes "'x' : undeclared identifier " and "'' :  syntax error" read as sentences.
std::string tidy(std::string_view message)
{
   if (message.starts_with("'' :"))
      message.remove_prefix(4);
   std::string result;
   for (const char c : message) {
      const bool after_space = result.empty() || result.back() == ' ';
      if (c == ':' && result.ends_with("' "))
         result.pop_back();
      if (c != ' ' || !after_space)
         result += c;
   }
   return result.substr(0, result.find_last_not_of(' ') + 1);
}

} // namespace

std::string Labels::label_for(const Origin& origin)
{
   const size_t index = std::ranges::find(origins_, origin) - origins_.begin();
   if (index == origins_.size())
      origins_.push_back(origin);
   return fmt::format("{}{}", label_prefix, index);
}

const Labels::Origin* Labels::find(std::string_view label) const
{
   size_t index = origins_.size();
   if (label.starts_with(label_prefix))
      std::from_chars(label.begin() + label_prefix.size(), label.end(), index);
   return index < origins_.size() ? &origins_[index] : nullptr;
}

void translate_positions(Editor& module, const Source& unit, const Labels& labels)
{
   const Labels::Origin unlabelled{unit.file, unit.first_line};
   std::vector<std::pair<uint32_t, uint32_t>> lines_above; // For the id of each label.
   for (const Instruction in :
        spirv::Instructions{module.declarations().first, module.code().last}) {
      if (in.op() == spv::Op::OpLine) {
         for (const auto& [file, lines] : lines_above)
            module.set_operand(in, 1, in[1] + (file == in[0] ? lines : 0));
      } else if (in.op() == spv::Op::OpString) {
         // The module's own file is its first string, which glslang leaves empty.
         const bool is_own_file = lines_above.empty() && in.string(0).empty();
         const Labels::Origin* origin = is_own_file ? &unlabelled : labels.find(in.string(0));
         if (!origin)
            continue;
         lines_above.emplace_back(in.result_id(), origin->first_line - 1);
         module.replace(in, spv::Op::OpString, with_string({in.result_id()}, origin->file));
      }
   }
}

Error first_error(std::string_view log, const Source& unit, const Labels& labels)
{
   constexpr std::string_view tag = "ERROR: ";
   if (const size_t at = log.find(tag); at != std::string_view::npos)
      log.remove_prefix(at + tag.size());
   const std::string_view first = log.substr(0, log.find('\n'));

   // The form is "FILE:LINE: message", where FILE may have colons of its own.
   for (size_t colon = 0; (colon = first.find(':', colon)) != std::string_view::npos;) {
      unsigned line = 0;
      const auto [end, error] = std::from_chars(first.begin() + ++colon, first.end(), line);
      if (error != std::errc() || end == first.end() || *end != ':')
         continue;
      const std::string_view file = first.substr(0, colon - 1);
      const std::string message = tidy({end + 1, first.end()});
      if (const Labels::Origin* labelled = labels.find(file))
         return Error(message, labelled->file, line + labelled->first_line - 1);
      if (file.find_first_not_of("-0123456789") == std::string_view::npos)
         return Error(message, unit.file, file.starts_with('-') ? 0 : line + unit.first_line - 1);
      return Error(message, std::string(file), line);
   }

   // The linker names its subject on the next line.
   std::string message = tidy(first);
   if (message.ends_with(':') && first.size() < log.size())
      message += log.substr(first.size() + 1, log.find('\n', first.size() + 1) - first.size() - 1);
   return Error(tidy(message), unit.file);
}

} // namespace halfpipe::glsl
