// Appends the text of one instruction, or of one operand.

#pragma once

#include "adreno/isa/instruction.h"

#include <optional>
#include <string>

namespace halfpipe::isa {

struct PrintStyle {
   Generation generation = Generation::A6xx;
   /// The index of the word that a branch goes to, shown in place of its offset.
   std::optional<size_t> label;
   /// Give a float more than Mesa's six decimals where those would lose bits.
   bool exact_floats = false;
};

void print_instruction(std::string& out, Instruction in, PrintStyle style = {});

void print_operand(std::string& out, Operand operand);

} // namespace halfpipe::isa
