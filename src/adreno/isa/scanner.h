// The tokens of one line of assembly. Blanks may stand between any two.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace halfpipe::isa {

/// Each method takes what it names from the front of the text, or takes nothing but blanks.
class Scanner {
public:
   explicit Scanner(std::string_view text) : rest_(text) {}

   /// What is left, from its first token.
   std::string_view rest();

   /// A blank in `text` stands for any number of them.
   bool accept(std::string_view text);
   /// As accept, unless that would cut a word or a number in two.
   bool accept_word(std::string_view text);
   /// Letters, digits and underscores, not starting with a digit. Empty if there are none.
   std::string_view identifier();
   /// Decimal or 0x hexadecimal.
   std::optional<uint64_t> unsigned_integer();
   /// As unsigned_integer, with any sign.
   std::optional<int64_t> integer();
   /// Rounded once to T, which is float or double.
   template <typename T>
   std::optional<T> real();

private:
   std::string_view rest_;
};

} // namespace halfpipe::isa
