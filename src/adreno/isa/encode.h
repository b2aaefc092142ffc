// Instructions to machine words.

#pragma once

#include "adreno/isa/instruction.h"

#include <optional>
#include <span>
#include <vector>

namespace halfpipe::isa {

/// Nothing if a field does not fit the word. It does not ask whether the hardware can run it.
std::optional<uint64_t> encode(const Instruction& instruction);

/// The words of a whole program, padded. Throws an Error that names an instruction that does not
/// fit.
std::vector<uint64_t> encode_program(std::span<const Instruction> instructions);

} // namespace halfpipe::isa
