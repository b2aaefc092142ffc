// Instructions to machine words.

#pragma once

#include "adreno/isa/instruction.h"

#include <optional>
#include <span>
#include <vector>

namespace halfpipe::isa {

/// The fewest nops that follow the last instruction of a program.
constexpr uint32_t min_padding = 4;

/// Nothing if a field does not fit the word. It does not ask whether the hardware can run it.
std::optional<uint64_t> encode(const Instruction& instruction,
                               Generation generation = Generation::A6xx);

/// Why `encode` refuses the instruction, or null if it does not.
const char* encoding_problem(const Instruction& instruction,
                             Generation generation = Generation::A6xx);

/// The words of a whole program, padded. Throws an Error that names an instruction that does not
/// fit.
std::vector<uint64_t> encode_program(std::span<const Instruction> instructions,
                                     Generation generation = Generation::A6xx);

} // namespace halfpipe::isa
