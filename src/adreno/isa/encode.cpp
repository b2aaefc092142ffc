#include "adreno/isa/encode.h"

#include "adreno/isa/disassemble.h"
#include "adreno/isa/packer.h"
#include "util/error.h"

namespace halfpipe::isa {

std::optional<uint64_t> encode(const Instruction& instruction)
{
   const Packer packed = pack(instruction);
   return packed.problem ? std::nullopt : std::optional(packed.word);
}

const char* encoding_problem(const Instruction& instruction)
{
   return pack(instruction).problem;
}

std::vector<uint64_t> encode_program(std::span<const Instruction> instructions)
{
   std::vector<uint64_t> code(align_up(instructions.size() + min_padding, code_alignment));
   for (size_t i = 0; i < instructions.size(); ++i) {
      const Packer packed = pack(instructions[i]);
      if (packed.problem) [[unlikely]]
         fail("cannot encode '{}': {}", to_string(instructions[i]), packed.problem);
      code[i] = packed.word;
   }
   return code;
}

} // namespace halfpipe::isa
