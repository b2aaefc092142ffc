#pragma once

#include <cstdint>

namespace halfpipe::isa {

/// The families of GPUs that have an encoding of their own. The 7xx adds opcodes and flags, and
/// gives a few words of the 6xx another meaning (docs/adreno/a7xx.md, section 2).
enum class Generation : uint8_t { A6xx, A7xx };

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
