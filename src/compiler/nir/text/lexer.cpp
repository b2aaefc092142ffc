#include "compiler/nir/text/lexer.h"

#include "compiler/nir/text/spell.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::nir::text {
namespace {

constexpr std::string_view punctuation = "\n(){}[],=|:@";
constexpr std::string_view word_ends = "\n(){}[],=|:@\"# \t\r";

size_t token_length(std::string_view text)
{
   if (text.empty() || punctuation.find(text[0]) != std::string_view::npos)
      return 1;
   if (text[0] != '"')
      return text.find_first_of(word_ends);
   const size_t end = text.find_first_of("\"\n", 1);
   return end < text.size() && text[end] == '"' ? end + 1 : end;
}

} // namespace

Lexer::Lexer(std::string_view text, unsigned first_line) : rest_(text), line_(first_line)
{
   next();
   if (at_line_end())
      end_line();
}

std::string_view Lexer::peek_second() const
{
   Lexer ahead = *this;
   ahead.next();
   return ahead.peek();
}

std::string_view Lexer::next()
{
   const auto skip = [&](size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); };
   const std::string_view taken = token_;
   skip(rest_.find_first_not_of(" \t\r"));
   if (rest_.starts_with('#'))
      skip(rest_.find('\n'));
   token_ = rest_.substr(0, token_length(rest_));
   skip(token_.size());
   line_ += taken == "\n" && !token_.empty();
   return taken;
}

std::string_view Lexer::word(std::string_view what)
{
   if (at_end() || word_ends.find(token_[0]) != std::string_view::npos)
      expected(what);
   return next();
}

bool Lexer::accept(std::string_view token)
{
   const bool found = token_ == token;
   if (found)
      next();
   return found;
}

void Lexer::expect(std::string_view token)
{
   if (!accept(token))
      expected(fmt::format("'{}'", token));
}

void Lexer::end_line()
{
   if (!at_line_end())
      expected("the end of the line");
   while (accept("\n")) {
   }
}

void Lexer::expected(std::string_view what) const
{
   if (at_line_end())
      fail("expected {}, but the {} ends", what, at_end() ? "text" : "line");
   fail("expected {}, not {}", what, spell(std::string(token_.substr(0, 40))));
}

} // namespace halfpipe::nir::text
