#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace halfpipe {

/// As std::from_chars, but nothing unless all of `text` is the number.
template <typename T>
std::optional<T> parse_whole(std::string_view text, auto... base)
{
   T value{};
   const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, base...);
   const bool is_whole = error == std::errc() && end == text.data() + text.size();
   return is_whole ? std::optional(value) : std::nullopt;
}

} // namespace halfpipe
