// Machine code as text, in the syntax of Mesa's disassembler.

#pragma once

#include "adreno/isa/instruction.h"
#include "halfpipe/program.h"

#include <span>
#include <string>

namespace halfpipe::isa {

/// One instruction, without a newline. A branch shows its offset.
std::string to_string(const Instruction& instruction);

/// A line for each word, with labels, and with every digit that a float needs.
/// A word that is no instruction is `raw 0x...`.
std::string disassemble(std::span<const uint64_t> code);

/// The disassembly under "; shader NAME STAGE" and the lines with @ that declare its state.
std::string listing(std::string_view name, const Program& program);

} // namespace halfpipe::isa
