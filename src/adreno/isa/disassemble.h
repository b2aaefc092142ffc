// Machine code as text, in the syntax of Mesa's disassembler.

#pragma once

#include "adreno/isa/instruction.h"
#include "halfpipe/program.h"

#include <optional>
#include <span>
#include <string>

namespace halfpipe::isa {

/// One instruction, without a newline. A branch shows its offset.
std::string to_string(const Instruction& instruction, Generation generation = Generation::A6xx);

/// A word alone, exactly as Mesa 24.3 prints it. Unlike to_string, this shows the widths of sad.s32
/// the wrong way round. Nothing if the word is no instruction.
std::optional<std::string> disassemble_word(uint64_t word, Generation generation);

/// A line for each word, with labels, and with every digit that a float needs.
/// A word that is no instruction is `raw 0x...`.
std::string disassemble(std::span<const uint64_t> code, Generation generation = Generation::A6xx);

/// The disassembly under "; shader NAME STAGE" and the lines with @ that declare its state.
std::string listing(std::string_view name, const Program& program,
                    Generation generation = Generation::A6xx);

} // namespace halfpipe::isa
