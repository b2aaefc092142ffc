// Reads the text of one instruction.

#pragma once

#include "adreno/isa/instruction.h"

#include <string_view>

namespace halfpipe::isa {

struct ParsedInstruction {
   Instruction instruction;
   std::string_view label; ///< The target of a branch, unless it gives an offset.
};

/// Throws an Error that says what was expected, and where.
ParsedInstruction parse_instruction(std::string_view text, Generation generation);

} // namespace halfpipe::isa
