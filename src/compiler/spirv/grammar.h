// What the reader takes from Khronos's machine-readable grammar.

#pragma once

#include "compiler/spirv/spv.h"

#include <spirv/unified1/OpenCL.std.h>

#include <array>
#include <cstdint>
#include <string>

namespace halfpipe::spirv {

/// Which part of the reader translates an opcode.
enum class Topic : uint8_t {
   Other,
   Arithmetic,
   Atomic,
   Barrier,
   Bit,
   Composite,
   Conversion,
   Derivative,
   Image,
   Memory,
   Relation,
   Subgroup,
};

struct OpcodeInfo {
   Topic topic = Topic::Other;
   /// The word after the opcode, the result's type and the result's id, where it has those.
   uint8_t first_operand = 1;
   /// A bit for each operand that is no id. The last bit stands for all the later operands too.
   uint16_t literals = 0;
};

constexpr unsigned num_opcodes = 8192;
extern const std::array<OpcodeInfo, num_opcodes> opcode_infos;

inline OpcodeInfo info(spv::Op op)
{
   const auto index = static_cast<unsigned>(op);
   return index < num_opcodes ? opcode_infos[index] : OpcodeInfo{};
}

/// Whether the grammar has it. If not, name_of gives its number.
bool is_in_grammar(spv::Capability value);

std::string name_of(spv::AddressingModel value);
std::string name_of(spv::BuiltIn value);
std::string name_of(spv::Capability value);
std::string name_of(spv::Decoration value);
std::string name_of(spv::ExecutionMode value);
std::string name_of(spv::ExecutionModel value);
std::string name_of(spv::Op value);
std::string name_of(spv::StorageClass value);
std::string name_of(OpenCLLIB::Entrypoints value);

} // namespace halfpipe::spirv
