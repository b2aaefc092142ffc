// What the packer and the unpacker agree on: how a place in the word is named, and the codes of
// the fields that are more than a number.

#pragma once

#include "adreno/isa/instruction.h"
#include "adreno/isa/opcode_info.h"

namespace halfpipe::isa {

/// Bits of a word. A field in two parts has its more significant one at `high`.
struct Bits {
   unsigned low = 0;
   unsigned low_width = 0;
   unsigned high = 0;
   unsigned high_width = 0;

   constexpr unsigned width() const { return low_width + high_width; }
};

/// What a source of category 3 may be. Each kind may also be a register, and all but the first may
/// be relative.
enum class Cat3Source : uint8_t { Register, Relative, Const, Immediate };

/// Bits 10 to 13 of a source in categories 1 to 4 say what the bits below are.
namespace source_tag {
constexpr uint32_t last = 1 << 10; ///< With no other tag: a register that has (last).
constexpr uint32_t relative = 1 << 11;
constexpr uint32_t relative_const = 1 << 10; ///< With `relative`.
constexpr uint32_t constant = 2 << 11;       ///< An immediate in the second set of category 3.
constexpr uint32_t integer = 4 << 11;
constexpr uint32_t table = 5 << 11;
constexpr uint32_t half_table = 1 << 10; ///< With `table`.
constexpr uint32_t mask = 7 << 11;
} // namespace source_tag

/// Also for the value of an alias.
enum class MoveSource : uint8_t { Register, Const, Immediate };

struct DescriptorMode {
   IndexMode index_mode;
   bool bindless;
   bool a1;

   friend bool operator==(const DescriptorMode&, const DescriptorMode&) = default;
};

/// By the value of bits 29 to 31 of a category 5 instruction that has bit 51 set.
inline constexpr std::array<DescriptorMode, 8> descriptor_modes = {{
   {IndexMode::Uniform, false, false},
   {IndexMode::Uniform, true, true},
   {IndexMode::Nonuniform, true, false},
   {IndexMode::Nonuniform, true, true},
   {IndexMode::Nonuniform, false, false},
   {IndexMode::Uniform, true, false},
   {IndexMode::Immediate, true, false},
   {IndexMode::Immediate, true, true},
}};

constexpr bool is_half_in_moves(Type type)
{
   return is_half(type) || type == Type::U8_32;
}

/// Whether an immediate of a move takes 16 bits of the word rather than 32.
constexpr bool has_short_immediate(Type type)
{
   return type == Type::F16 || type == Type::S16;
}

/// The two bits that give an alias its type, with bit 0 for "not a float" and bit 1 for "32 bits".
inline constexpr std::array alias_types = {Type::F16, Type::U16, Type::F32, Type::U32};

/// With an immediate descriptor, which of its two indices a category 5 instruction holds itself.
/// If it uses a1.x, that holds the other: the texture's on the 6xx, and the sampler's on the 7xx.
struct ImmediateIndices {
   bool sampler;
   bool texture;
};

inline ImmediateIndices immediate_indices(const Instruction& in, Generation generation)
{
   const OpcodeInfo& facts = info(in.opcode);
   return {.sampler = facts.has_sampler && !(in.a1 && generation == Generation::A7xx),
           .texture = facts.has_texture && !(in.a1 && generation == Generation::A6xx)};
}

constexpr Bits sampler_bits(const Instruction& in)
{
   return {21, in.a1 ? 8U : 4U};
}

constexpr Bits texture_bits(const Instruction& in)
{
   return in.a1 ? Bits{21, 8} : Bits{25, in.bindless ? 4U : 7U};
}

} // namespace halfpipe::isa
