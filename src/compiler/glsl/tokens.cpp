#include "compiler/glsl/tokens.h"

#include "util/text.h"

#include <tuple>

namespace halfpipe::glsl {
namespace {

using std::string_view;

bool is_digit(char c)
{
   return c >= '0' && c <= '9';
}

bool starts_number(string_view text)
{
   const size_t first = text.starts_with('.');
   return first < text.size() && is_digit(text[first]);
}

size_t number_length(string_view text)
{
   const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
   size_t length = 1;
   for (; length < text.size(); ++length) {
      const char c = text[length];
      const bool in_exponent = !is_hex && (text[length - 1] == 'e' || text[length - 1] == 'E');
      if (!is_word_character(c) && c != '.' && !(in_exponent && (c == '+' || c == '-')))
         break;
   }
   return length;
}

size_t token_length(string_view text)
{
   if (starts_number(text))
      return number_length(text);
   return std::max<size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin(), 1);
}

/// Of the comment or line continuation that `text` starts with, or else 0.
size_t ignored_length(string_view text)
{
   if (text.starts_with("\\\n"))
      return 2;
   if (text.starts_with("/*"))
      return std::min(text.find("*/", 2), text.size() - 2) + 2;
   if (!text.starts_with("//"))
      return 0;
   size_t length = 0;
   do
      length = std::min(text.find('\n', length + 1), text.size());
   while (length < text.size() && text[length - 1] == '\\');
   return length;
}

} // namespace

Tokens::Tokens(string_view text, unsigned first_line)
{
   tokens_.reserve(text.size() / 4);
   unsigned line = first_line;
   bool in_directive = false;
   for (size_t length = 0; !text.empty(); text.remove_prefix(length)) {
      length = 1;
      if (text[0] == '\n') {
         ++line;
         in_directive = false;
      } else if (static_cast<unsigned char>(text[0]) <= ' ') {
         continue;
      } else if (const size_t ignored = ignored_length(text)) {
         length = ignored;
         line += std::ranges::count(text.substr(0, length), '\n');
      } else {
         length = token_length(text);
         in_directive |= text[0] == '#';
         tokens_.push_back({text.substr(0, length), line, in_directive});
      }
   }
}

Tokens Tokens::without_directives() &&
{
   std::erase_if(tokens_, [](const Token& token) { return token.in_directive; });
   return std::move(*this);
}

bool Tokens::is_identifier(size_t i) const
{
   return i < size() && is_word_character(tokens_[i].text[0]) && !is_number(i);
}

bool Tokens::is_number(size_t i) const
{
   return starts_number((*this)[i]);
}

bool Tokens::mentions(string_view word) const
{
   return std::ranges::find(tokens_, word, &Token::text) != tokens_.end();
}

size_t Tokens::find(size_t i, std::initializer_list<string_view> ends) const
{
   for (int depth = 0; i < size(); ++i) {
      const string_view text = tokens_[i].text;
      if (depth == 0 && is_any_of(text, ends))
         return i;
      depth += is_any_of(text, {"(", "[", "{"}) - is_any_of(text, {")", "]", "}"});
      if (depth < 0)
         return i;
   }
   return size();
}

std::string on_one_line(string_view text)
{
   std::string line(text);
   std::ranges::replace(line, '\n', ' ');
   return line;
}

void TextEdits::replace(string_view place, std::string with)
{
   const size_t begin = place.data() - text_.data();
   edits_.push_back({begin, begin + place.size(), std::move(with)});
}

void TextEdits::insert_before(string_view place, std::string text)
{
   replace(place.substr(0, 0), std::move(text));
}

void TextEdits::insert_after(string_view place, std::string text)
{
   replace(place.substr(place.size()), std::move(text));
}

std::string TextEdits::result()
{
   std::ranges::stable_sort(edits_, {},
                            [](const Edit& edit) { return std::tie(edit.begin, edit.end); });
   std::string edited;
   size_t copied = 0;
   for (const Edit& edit : edits_) {
      edited.append(text_, copied, edit.begin - copied).append(edit.text);
      copied = edit.end;
   }
   return edited.append(text_, copied);
}

} // namespace halfpipe::glsl
