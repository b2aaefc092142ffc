// Machine words to instructions. With instruction.h, this is all that the simulator takes from
// here.

#pragma once

#include "adreno/isa/instruction.h"

#include <optional>

namespace halfpipe::isa {

/// Nothing for an unknown opcode, an invalid field, or a word with bits set that mean nothing.
std::optional<Instruction> decode(uint64_t word, Generation generation = Generation::A6xx);

} // namespace halfpipe::isa
