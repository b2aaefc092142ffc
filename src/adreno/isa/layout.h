// What the packer and the unpacker agree on: how a place in the word is named, and the codes of
// the fields that are more than a number.

#pragma once

#include "adreno/isa/instruction.h"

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
constexpr uint32_t relative = 1 << 11;
constexpr uint32_t relative_const = 1 << 10; ///< With `relative`.
constexpr uint32_t constant = 2 << 11;       ///< An immediate in the second set of category 3.
constexpr uint32_t integer = 4 << 11;
constexpr uint32_t table = 5 << 11;
constexpr uint32_t half_table = 1 << 10; ///< With `table`.
constexpr uint32_t mask = 7 << 11;
} // namespace source_tag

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

} // namespace halfpipe::isa
