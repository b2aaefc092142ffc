// What a compiler asks about an opcode. The values are in table/opcodes.py.

#pragma once

#include "adreno/isa/opcode.h"

namespace halfpipe::isa {

/// What `neg` and `abs` on a source may be used for.
enum class Modifiers : uint8_t {
   None,
   Float,   ///< Both; category 3 has only `neg`.
   Integer, ///< Both.
   Bitwise, ///< `neg`, which inverts the bits.
};

/// The flag that waits for a result. A write to a shared register needs (ss) besides.
enum class Wait : uint8_t { None, Ss, Sy };

/// What the instructions of each category do.
namespace cat {
constexpr uint8_t flow = 0;
constexpr uint8_t move = 1;
constexpr uint8_t alu2 = 2; ///< One or two sources.
constexpr uint8_t alu3 = 3; ///< Three sources.
constexpr uint8_t special_function = 4;
constexpr uint8_t texture = 5;
constexpr uint8_t memory = 6;
constexpr uint8_t barrier = 7;
} // namespace cat

struct OpcodeInfo {
   const char* mnemonic;
   uint8_t category;
   uint8_t sources; ///< In cat5, without the offsets of .o and the index pair.
   Modifiers modifiers;
   Wait wait;
   Generation since;          ///< The first that has the opcode.
   bool float_immediates : 1; ///< cat2: immediates come from the float table, and are no integers.
   bool takes_sat : 1;
   bool commutative : 1;       ///< In its first two sources.
   bool writes_predicate : 1;  ///< The destination may be p0.
   bool late_third_source : 1; ///< Even on the 6xx, it reads its third source after the others.
   bool has_target : 1;
   bool has_sampler : 1;
   bool has_texture : 1;
   bool needs_helpers : 1; ///< It must not be reachable after (eq).
   bool atomic : 1;
};

extern const OpcodeInfo opcode_table[opcode_count];

inline const OpcodeInfo& info(Opcode opcode)
{
   return opcode_table[static_cast<unsigned>(opcode)];
}

} // namespace halfpipe::isa
