// Text to machine code. It reads what the disassembler prints, with any labels and any blanks.

#pragma once

#include "adreno/isa/opcode.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::isa {

/// One word for each instruction, without padding. Comments (`;`) and declarations (`@`) are
/// passed over. Throws an Error with `file` and the line.
std::vector<uint64_t> assemble(std::string_view text, const std::string& file = {},
                               Generation generation = Generation::A6xx);

} // namespace halfpipe::isa
