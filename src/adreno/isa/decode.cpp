#include "adreno/isa/decode.h"

#include "adreno/isa/encode.h"
#include "adreno/isa/unpacker.h"

namespace halfpipe::isa {

std::optional<Instruction> decode(uint64_t word)
{
   const std::optional<Instruction> instruction = unpack(word);
   return instruction && encode(*instruction) == word ? instruction : std::nullopt;
}

} // namespace halfpipe::isa
