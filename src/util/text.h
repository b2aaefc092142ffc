// Lines and words of text that has been through normalize_text.

#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace halfpipe {

/// Without their newlines. The last need not have one.
inline std::vector<std::string_view> split_lines(std::string_view text)
{
   std::vector<std::string_view> lines;
   while (!text.empty()) {
      lines.push_back(text.substr(0, text.find('\n')));
      text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
   }
   return lines;
}

/// Without the spaces and tabs at either end.
inline std::string_view trimmed(std::string_view text)
{
   text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
   return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Whether it may stand in a C identifier, whatever the locale.
constexpr bool is_word_character(char c)
{
   return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

} // namespace halfpipe
