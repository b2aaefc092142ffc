#include "execution/scripts/scanner.h"

#include "util/text.h"

#include <algorithm>
#include <cmath>

namespace halfpipe::scripts {

std::optional<Number> parse_number(std::string_view word)
{
   const std::string text(word);
   const size_t sign = word.starts_with('-') || word.starts_with('+');
   Number number;
   number.hex = word.substr(sign).starts_with("0x") || word.substr(sign).starts_with("0X");

   char* integer_end = nullptr;
   char* end = nullptr;
   number.integer = std::strtoull(text.c_str(), &integer_end, number.hex ? 16 : 10);
   number.real = std::strtod(text.c_str(), &end);
   if (end == text.c_str())
      return std::nullopt;
   if (end != integer_end)
      number.integer = std::abs(number.real) < 0x1p63 ? static_cast<int64_t>(number.real) : 0;
   number.suffix = word.substr(end - text.c_str());
   return number;
}

bool Scanner::is_space(char c) const
{
   return c == ' ' || c == '\t' || c == '\r' ||
          syntax_.separators.find(c) != std::string_view::npos;
}

std::string_view Scanner::peek()
{
   for (;;) {
      while (!rest_.empty() && is_space(rest_[0]))
         rest_.remove_prefix(1);
      const size_t after_backslash =
         rest_.starts_with('\\') ? rest_.find_first_not_of(" \t\r", 1) : 0;
      if (after_backslash == 0 || after_backslash >= rest_.size() || rest_[after_backslash] != '\n')
         break;
      rest_.remove_prefix(after_backslash + 1);
      ++line_;
   }
   const auto end =
      std::ranges::find_if(rest_, [&](char c) { return is_space(c) || c == '\n' || c == '#'; });
   return {rest_.begin(), end};
}

void Scanner::skip_line()
{
   rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
}

bool Scanner::find_word()
{
   while (peek().empty()) {
      skip_line();
      if (rest_.size() <= 1)
         return false;
      rest_.remove_prefix(1);
      ++line_;
   }
   return true;
}

void Scanner::end_line()
{
   if (!peek().empty())
      expected("the end of the line");
}

std::string_view Scanner::word(std::string_view what)
{
   const std::string_view result = peek();
   if (result.empty())
      expected(what);
   rest_.remove_prefix(result.size());
   return result;
}

std::string_view Scanner::word_or_quoted(std::string_view what)
{
   if (!peek().starts_with('"'))
      return word(what);
   const size_t close = rest_.find_first_of("\"\n", 1);
   if (close == std::string_view::npos || rest_[close] != '"')
      fail("{} has no closing quote", what);
   const std::string_view result = rest_.substr(1, close - 1);
   rest_.remove_prefix(close + 1);
   return result;
}

bool Scanner::accept(std::string_view phrase)
{
   Scanner ahead = *this;
   while (!phrase.empty()) {
      const std::string_view wanted = phrase.substr(0, phrase.find(' '));
      if (ahead.peek() != wanted)
         return false;
      ahead.rest_.remove_prefix(wanted.size());
      phrase.remove_prefix(std::min(wanted.size() + 1, phrase.size()));
   }
   *this = ahead;
   return true;
}

void Scanner::expect(std::string_view phrase)
{
   if (!accept(phrase))
      expected(phrase);
}

std::string_view Scanner::text_until(std::string_view end)
{
   end_line();
   skip_line();
   const auto is_word_at = [&](size_t i) {
      return i < rest_.size() && is_word_character(rest_[i]);
   };
   for (size_t at = 1; (at = rest_.find(end, at)) != std::string_view::npos; ++at) {
      if (is_word_at(at - 1) || is_word_at(at + end.size()))
         continue;
      const std::string_view text = rest_.substr(1, at - 1);
      line_ += 1 + std::ranges::count(text, '\n');
      rest_.remove_prefix(at + end.size());
      return text;
   }
   fail("no {} follows", end);
}

Number Scanner::number()
{
   const std::optional<Number> result = parse_number(peek());
   if (!result ||
       result->suffix.find_first_not_of(syntax_.number_suffixes) != std::string_view::npos)
      expected("a number");
   word("a number");
   return *result;
}

uint32_t Scanner::whole_number(uint32_t min, uint32_t max)
{
   Scanner before = *this;
   const double value = real();
   if (!(value >= min && value <= max) || value != std::floor(value))
      before.expected(fmt::format("a whole number from {} to {}", min, max));
   return static_cast<uint32_t>(value);
}

void Scanner::expected(std::string_view what)
{
   if (peek().empty())
      fail("expected {}, but the line ends", what);
   fail("expected {}, but found '{}'", what, peek());
}

} // namespace halfpipe::scripts
