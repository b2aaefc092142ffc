// GLSL text as a list of tokens, for the tools that look at it or edit it without parsing it.

#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::glsl {

/// A word, a number or one other character. It points into the text.
struct Token {
   std::string_view text;
   unsigned line = 0;
   bool in_directive = false;
};

class Tokens {
public:
   /// Comments are left out. Macros are not expanded, and both sides of an #if are there.
   explicit Tokens(std::string_view text, unsigned first_line = 1);

   Tokens without_directives() &&;

   size_t size() const { return tokens_.size(); }
   auto begin() const { return tokens_.begin(); }
   auto end() const { return tokens_.end(); }
   const Token& token(size_t i) const { return tokens_[i]; }

   /// Empty outside the list, so that looking ahead or behind needs no check.
   std::string_view operator[](size_t i) const
   {
      return i < size() ? tokens_[i].text : std::string_view();
   }

   /// The text from token `begin` up to token `end`, which both exist.
   std::string_view text(size_t begin, size_t end) const
   {
      const char* first = tokens_[begin].text.data();
      return {first, static_cast<size_t>(tokens_[end].text.data() - first)};
   }

   bool is_identifier(size_t i) const;
   bool is_number(size_t i) const;
   bool mentions(std::string_view word) const;

   /// The first of `ends` from `i` on that is not inside further brackets. Failing that, the
   /// bracket that closes around `i`, or the end of the list.
   size_t find(size_t i, std::initializer_list<std::string_view> ends) const;
   /// The bracket that matches the one at `open`.
   size_t closing(size_t open) const { return find(open + 1, {}); }

private:
   std::vector<Token> tokens_;
};

inline bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words)
{
   return std::ranges::find(words, word) != words.end();
}

/// For copying preprocessed text without moving the lines that follow.
std::string on_one_line(std::string_view text);

/// Collects changes to a text, in any order. The places are views into it, and must not overlap.
class TextEdits {
public:
   explicit TextEdits(std::string_view text) : text_(text) {}

   void replace(std::string_view place, std::string with);
   void insert_before(std::string_view place, std::string text);
   void insert_after(std::string_view place, std::string text);

   bool empty() const { return edits_.empty(); }
   std::string result();

private:
   struct Edit {
      size_t begin = 0;
      size_t end = 0;
      std::string text;
   };

   std::string_view text_;
   std::vector<Edit> edits_;
};

} // namespace halfpipe::glsl
