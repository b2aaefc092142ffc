#include "adreno/isa/encode.h"

#include "adreno/isa/disassemble.h"
#include "adreno/isa/packer.h"
#include "util/error.h"

namespace halfpipe::isa {

std::optional<uint64_t> encode(const Instruction& instruction, Generation generation)
{
   const Packer packed = pack(instruction, generation);
   return packed.problem ? std::nullopt : std::optional(packed.word);
}

const char* encoding_problem(const Instruction& instruction, Generation generation)
{
   return pack(instruction, generation).problem;
}

std::vector<uint64_t> encode_program(std::span<const Instruction> instructions,
                                     Generation generation)
{
   std::vector<uint64_t> code(align_up(instructions.size() + min_padding, code_alignment));
   for (size_t i = 0; i < instructions.size(); ++i) {
      const Packer packed = pack(instructions[i], generation);
      if (packed.problem) [[unlikely]]
         fail("cannot encode '{}': {}", to_string(instructions[i], generation), packed.problem);
      code[i] = packed.word;
   }
   return code;
}

} // namespace halfpipe::isa
