#include "adreno/isa/decode.h"

#include "adreno/isa/encode.h"
#include "adreno/isa/unpacker.h"

namespace halfpipe::isa {

std::optional<Instruction> decode(uint64_t word, Generation generation)
{
   const std::optional<Instruction> instruction = unpack(word, generation);
   return instruction && encode(*instruction, generation) == word ? instruction : std::nullopt;
}

} // namespace halfpipe::isa
