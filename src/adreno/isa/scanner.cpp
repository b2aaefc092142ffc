#include "adreno/isa/scanner.h"

#include "util/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace halfpipe::isa {

std::string_view Scanner::rest()
{
   rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
   return rest_;
}

bool Scanner::accept(std::string_view text)
{
   Scanner ahead = *this;
   bool inside_word = false;
   for (const char expected : text) {
      const bool joins = is_word_character(expected) || expected == '.';
      if (!inside_word || !joins)
         ahead.rest();
      inside_word = joins;
      if (expected == ' ')
         continue;
      if (!ahead.rest_.starts_with(expected))
         return false;
      ahead.rest_.remove_prefix(1);
   }
   *this = ahead;
   return true;
}

bool Scanner::accept_word(std::string_view text)
{
   Scanner ahead = *this;
   if (!ahead.accept(text))
      return false;
   if (is_word_character(text.back()) && !ahead.rest_.empty() && is_word_character(ahead.rest_[0]))
      return false;
   *this = ahead;
   return true;
}

std::string_view Scanner::identifier()
{
   if (rest().empty() || (rest_[0] >= '0' && rest_[0] <= '9'))
      return {};
   const std::string_view name = {rest_.begin(),
                                  std::ranges::find_if_not(rest_, is_word_character)};
   rest_.remove_prefix(name.size());
   return name;
}

std::optional<uint64_t> Scanner::unsigned_integer()
{
   const bool hexadecimal = rest().starts_with("0x");
   uint64_t value = 0;
   const auto [end, error] =
      std::from_chars(rest_.data() + (hexadecimal ? 2 : 0), rest_.data() + rest_.size(), value,
                      hexadecimal ? 16 : 10);
   if (error != std::errc())
      return std::nullopt;
   rest_.remove_prefix(end - rest_.data());
   return value;
}

std::optional<int64_t> Scanner::integer()
{
   Scanner ahead = *this;
   ahead.accept("+");
   const bool negative = ahead.accept("-");
   const std::optional<uint64_t> magnitude = ahead.unsigned_integer();
   if (!magnitude || *magnitude > INT64_MAX)
      return std::nullopt;
   *this = ahead;
   return negative ? -static_cast<int64_t>(*magnitude) : static_cast<int64_t>(*magnitude);
}

template <typename T>
std::optional<T> Scanner::real()
{
   T value = 0;
   const bool negative = rest().starts_with('-');
   const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
   if (error != std::errc())
      return std::nullopt;
   rest_.remove_prefix(end - rest_.data());
   return std::copysign(value, negative ? T{-1} : T{1}); // from_chars may drop the sign of a NaN.
}

template std::optional<float> Scanner::real();
template std::optional<double> Scanner::real();

} // namespace halfpipe::isa
