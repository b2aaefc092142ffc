// An input is both machine code for the decoder and text for the assembler.

#include "adreno/isa/assemble.h"
#include "adreno/isa/decode.h"
#include "adreno/isa/disassemble.h"
#include "adreno/isa/encode.h"
#include "adreno/isa/statistics.h"
#include "tests/fuzz/target.h"
#include "util/error.h"

namespace halfpipe::fuzz {
namespace {

/// Returns whether all are instructions.
bool check_words(const std::vector<uint64_t>& words)
{
   const std::string text = isa::disassemble(words);
   try {
      require(isa::assemble(text) == words, "this assembles to its words:\n" + text);
   } catch (const Error& error) {
      require(false, fmt::format("this assembles ({}: {}):\n{}", error.line, error.what(), text));
   }

   std::vector<isa::Instruction> code;
   for (const uint64_t word : words) {
      if (const std::optional<isa::Instruction> instruction = isa::decode(word)) {
         require(isa::encode(*instruction) == word, "a decoded word encodes as itself");
         code.push_back(*instruction);
      }
   }
   Program program{.wave_size = 64};
   isa::fill_statistics(program, Gpu::A660, code);
   return code.size() == words.size();
}

} // namespace

bool try_input(std::string_view bytes)
{
   // Text has no zero bytes, and hardly any machine code is without.
   const bool is_text = bytes.find('\0') == std::string_view::npos;
   return check_words(is_text ? isa::assemble(bytes) : words_of<uint64_t>(bytes));
}

} // namespace halfpipe::fuzz
