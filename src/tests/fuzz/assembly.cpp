// An input is both machine code for the decoder and text for the assembler.

#include "adreno/isa/assemble.h"
#include "adreno/isa/decode.h"
#include "adreno/isa/disassemble.h"
#include "adreno/isa/encode.h"
#include "adreno/isa/gpu.h"
#include "adreno/isa/statistics.h"
#include "tests/fuzz/target.h"
#include "util/error.h"

namespace halfpipe::fuzz {
namespace {

/// Returns whether all are instructions.
bool check_words(const std::vector<uint64_t>& words, Gpu gpu)
{
   const isa::Generation generation = isa::gpu_info(gpu).generation;
   const std::string text = isa::disassemble(words, generation);
   try {
      require(isa::assemble(text, "", generation) == words,
              "this assembles to its words:\n" + text);
   } catch (const Error& error) {
      require(false, fmt::format("this assembles ({}: {}):\n{}", error.line, error.what(), text));
   }

   std::vector<isa::Instruction> code;
   for (const uint64_t word : words) {
      if (const std::optional<isa::Instruction> instruction = isa::decode(word, generation)) {
         require(isa::encode(*instruction, generation) == word, "a decoded word encodes as itself");
         code.push_back(*instruction);
      }
   }
   Program program{.wave_size = 64};
   isa::fill_statistics(program, gpu, code);
   return code.size() == words.size();
}

std::vector<uint64_t> assemble_for_either(std::string_view text)
{
   try {
      return isa::assemble(text, "", isa::Generation::A6xx);
   } catch (const Error&) {
      return isa::assemble(text, "", isa::Generation::A7xx);
   }
}

} // namespace

bool try_input(std::string_view bytes)
{
   // Text has no zero bytes, and hardly any machine code is without.
   const bool is_text = bytes.find('\0') == std::string_view::npos;
   const std::vector<uint64_t> words =
      is_text ? assemble_for_either(bytes) : words_of<uint64_t>(bytes);
   const bool is_6xx_code = check_words(words, Gpu::A660);
   return check_words(words, Gpu::A750) || is_6xx_code;
}

} // namespace halfpipe::fuzz
