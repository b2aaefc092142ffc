// The tokens of the text form: words, quoted strings, punctuation and line ends. '#' starts a
// comment.

#pragma once

#include <string>
#include <string_view>

namespace halfpipe::nir::text {

/// Cheap to copy, which is how the parser looks ahead. Its errors have no position.
class Lexer {
public:
   Lexer(std::string_view text, unsigned first_line);

   unsigned line() const { return line_; }
   bool at_end() const { return token_.empty(); }
   bool at_line_end() const { return at_end() || token_ == "\n"; }

   std::string_view peek() const { return token_; }
   std::string_view peek_second() const;
   std::string_view next();
   /// `what` names it in the error if something else comes next.
   std::string_view word(std::string_view what);
   bool accept(std::string_view token);
   void expect(std::string_view token);
   /// Takes the end of the line, and the empty lines that follow.
   void end_line();

   [[noreturn]] void expected(std::string_view what) const;

private:
   std::string_view rest_;
   std::string_view token_;
   unsigned line_;
};

} // namespace halfpipe::nir::text
