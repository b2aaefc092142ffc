// Text to machine code. It reads what the disassembler prints, with any labels and any blanks.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::isa {

/// One word for each instruction, without padding. Comments (`;`) and declarations (`@`) are
/// passed over. Throws an Error with `file` and the line.
std::vector<uint64_t> assemble(std::string_view text, const std::string& file = {});

} // namespace halfpipe::isa
