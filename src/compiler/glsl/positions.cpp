#include "compiler/glsl/positions.h"

#include "compiler/glsl/module.h"
#include "util/error.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace halfpipe::glsl {
namespace {

constexpr std::string_view label_prefix = "<unit>";

std::vector<uint32_t> string_operands(uint32_t id, std::string_view text)
{
   std::vector<uint32_t> operands(2 + text.size() / 4);
   operands[0] = id;
   std::memcpy(&operands[1], text.data(), text.size());
   return operands;
}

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

[[noreturn]] void throw_at(const std::string& message, const std::string& file, unsigned line)
{
   if (message.find("extension not supported") != std::string::npos)
      throw Unsupported(message, file, line);
   throw Error(message, file, line);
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

void translate_positions(std::vector<uint32_t>& spirv, const Labels& labels)
{
   std::vector<std::pair<uint32_t, uint32_t>> lines_above; // For the id of each label.
   for (size_t at = header_words; at < spirv.size(); at += word_count_of(spirv[at])) {
      if (opcode_of(spirv[at]) == spv::Op::OpLine) {
         for (const auto& [file, lines] : lines_above)
            spirv[at + 2] += file == spirv[at + 1] ? lines : 0;
      } else if (opcode_of(spirv[at]) == spv::Op::OpString) {
         const Labels::Origin* unit = labels.find(reinterpret_cast<const char*>(&spirv[at + 2]));
         if (!unit)
            continue;
         lines_above.emplace_back(spirv[at + 1], unit->first_line - 1);
         std::vector<uint32_t> renamed;
         append_instruction(renamed, spv::Op::OpString, string_operands(spirv[at + 1], unit->file));
         const auto old = spirv.begin() + at;
         spirv.insert(spirv.erase(old, old + word_count_of(*old)), renamed.begin(), renamed.end());
      }
   }
}

void throw_first_error(std::string_view log, const Source& unit, const Labels& labels)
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
         throw_at(message, labelled->file, line + labelled->first_line - 1);
      if (file.find_first_not_of("-0123456789") == std::string_view::npos)
         throw_at(message, unit.file, file.starts_with('-') ? 0 : line + unit.first_line - 1);
      throw_at(message, std::string(file), line);
   }

   // The linker names its subject on the next line.
   std::string message = tidy(first);
   if (message.ends_with(':') && first.size() < log.size())
      message += log.substr(first.size() + 1, log.find('\n', first.size() + 1) - first.size() - 1);
   throw Error(tidy(message), unit.file);
}

} // namespace halfpipe::glsl
