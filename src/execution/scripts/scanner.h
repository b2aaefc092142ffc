// Words and numbers from a script that has a command on each line. '#' starts a comment, and a
// backslash at the end of a line joins the next one to it.

#pragma once

#include "util/error.h"

#include <cstdint>
#include <optional>
#include <span>

namespace halfpipe::scripts {

struct Number {
   double real = 0;
   uint64_t integer = 0; ///< In two's complement. A fraction is dropped.
   bool hex = false;
   std::string_view suffix; ///< What follows the number in its word.
};

/// Nothing if `word` does not start with a number.
std::optional<Number> parse_number(std::string_view word);

/// Calls `step`. If that throws an Error with no line, the error is given `file` and the value that
/// `line` has at that moment.
template <typename Step>
void with_position(const std::string& file, const unsigned& line, Step step)
{
   try {
      step();
   } catch (Error& error) {
      if (error.line == 0) {
         error.file = file;
         error.line = line;
      }
      throw;
   }
}

template <typename T>
struct Keyword {
   std::string_view word;
   T value;
};

struct Syntax {
   std::string_view separators;      ///< Characters that count as spaces.
   std::string_view number_suffixes; ///< Letters that may follow a number, and mean nothing.
};

/// Its errors have no position. Callers add one through with_position().
class Scanner {
public:
   Scanner(std::string_view text, unsigned first_line, Syntax syntax = {})
      : rest_(text), line_(first_line), syntax_(syntax)
   {
   }

   const unsigned& line() const { return line_; }

   /// Moves to the next word, on this line or a later one. False at the end of the text.
   bool find_word();
   /// Drops the rest of the line.
   void skip_line();
   /// Fails if the line has another word.
   void end_line();

   /// The next word of the line, or empty.
   std::string_view peek();
   /// `what` names it in the error if there is none.
   std::string_view word(std::string_view what);
   /// A word, or anything on one line between double quotes.
   std::string_view word_or_quoted(std::string_view what);
   /// Takes the words of `phrase` if they come next.
   bool accept(std::string_view phrase);
   void expect(std::string_view phrase);
   /// The lines after this one, up to the word `end`, which is taken too.
   std::string_view text_until(std::string_view end);

   bool at_number() { return parse_number(peek()).has_value(); }
   Number number();
   double real() { return number().real; }
   uint32_t natural(uint32_t max = UINT32_MAX) { return whole_number(0, max); }
   uint32_t positive(uint32_t max = UINT32_MAX) { return whole_number(1, max); }

   /// The value of the first keyword that comes next, which is taken.
   template <typename T, size_t N>
   std::optional<T> accept(const Keyword<T> (&keywords)[N])
   {
      for (const Keyword<T>& keyword : keywords) {
         if (accept(keyword.word))
            return keyword.value;
      }
      return std::nullopt;
   }

   template <typename T, size_t N>
   T choose(std::string_view what, const Keyword<T> (&keywords)[N])
   {
      if (const std::optional<T> value = accept(keywords))
         return *value;
      expected(what);
   }

   [[noreturn]] void expected(std::string_view what);

private:
   bool is_space(char c) const;
   uint32_t whole_number(uint32_t min, uint32_t max);

   std::string_view rest_;
   unsigned line_;
   Syntax syntax_;
};

} // namespace halfpipe::scripts
