#pragma once

#include <cstdint>

namespace halfpipe::isa {

/// One for each mnemonic, with `_` for `.`.
enum class Opcode : uint8_t {
% for op in opcodes:
   ${op.name},
% endfor
};

constexpr unsigned opcode_count = ${len(opcodes)};

const char* mnemonic(Opcode opcode);

/// 0 to 7: the top three bits of the word.
constexpr unsigned category(Opcode opcode)
{
   constexpr const char* digits = "${''.join(str(op.category) for op in opcodes)}";
   return digits[static_cast<unsigned>(opcode)] - '0';
}

} // namespace halfpipe::isa
