// Appends the text of one instruction, or of one operand.

#pragma once

#include "adreno/isa/instruction.h"

#include <optional>
#include <string>

namespace halfpipe::isa {

/// A branch shows `label`, the index of the word that it goes to, or else its offset.
void print_instruction(std::string& out, Instruction in, std::optional<size_t> label);

void print_operand(std::string& out, Operand operand);

} // namespace halfpipe::isa
