// A fuzz target is one definition of try_input(). docs/fuzzing.md says how they are run.

#pragma once

#include "util/format.h"

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace halfpipe::fuzz {

/// Whether the reader takes the input. A clean refusal is an Error or false; all else is a find.
bool try_input(std::string_view bytes);

inline void require(bool holds, std::string_view claim)
{
   if (holds)
      return;
   fmt::print(stderr, "It does not hold that {}\n", claim);
   std::abort();
}

/// Without the bytes of a last word that is cut short.
template <typename Word>
std::vector<Word> words_of(std::string_view bytes)
{
   std::vector<Word> words(bytes.size() / sizeof(Word));
   bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Word));
   return words;
}

template <typename Word>
std::string bytes_of(const std::vector<Word>& words)
{
   return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)};
}

/// The first byte of an input of the target `scripts`.
enum class Script : char { Amber = 'a', ShaderTest = 's', Kernel = 'k', Launch = 'l' };

/// An input of the target `fossilize` is an archive, or else records that each start with this,
/// a byte for the tag, and the hash. The target adds lengths, checksums and compression.
constexpr std::string_view record_mark = "\nRECORD";
constexpr size_t hash_digits = 16;

} // namespace halfpipe::fuzz
