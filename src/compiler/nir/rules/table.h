// The rules as the generator leaves them. A rule works on numbered slots: matching its pattern
// fills the first ones, and each of its steps fills one more.

#pragma once

#include "compiler/nir/op_info.h"

namespace halfpipe::nir::rules {

constexpr unsigned max_slots = 160;
static_assert(num_alu_ops <= 256, "the tables keep an opcode in a byte");

/// A set of bit sizes is their sum.
using Sizes = uint8_t;

/// The operands of a pattern's root, in preorder.
struct Node {
   enum Kind : uint8_t { Any, Constant, Literal, Same, Operation, Once, End };

   Kind kind;
   Sizes sizes;
   uint8_t slot;
   uint8_t argument; ///< An opcode, or an index into `literals`.
};

/// Something known of a value `x`, perhaps with a constant `k`, or of the target.
enum class Fact : uint8_t {
   Holds,        ///< x is the constant true.
   AtMost,       ///< x <= k, unsigned.
   WithinSigned, ///< -k - 1 <= x <= k.
   BitsClear,    ///< x & k == 0.
   NotBelow,     ///< The float x >= k, or it is NaN.
   NotAbove,
   Integral, ///< The float x has no fraction, or it is not finite.
   NotNaN,
   PerDraw, ///< The preamble can compute x. So it can a constant.
   NotConstant,

   LowersMediump, ///< preserve_mediump is off.
   Flushes,       ///< Denormals of 16 and 32 bits count as zero.
   Unfused,
   NarrowsTowardZero,
   ShiftCountsWrap, ///< This and the next are the target's Guarantees.
   MinMaxSkipNaN,
};

/// A rule's requirements come first, with the constants that they need, and then its replacement.
struct Step {
   enum Kind : uint8_t { Literal, Operation, Require };

   Kind kind;
   uint8_t argument; ///< An index into `literals`, an opcode or a Fact.
   uint8_t slot;
   /// Slots. A literal has its size here, or 0 and then the slot whose size it shares.
   uint8_t operands[OpInfo::max_alu_sources];
};

struct Rule {
   uint16_t first_step;
   uint8_t num_steps;
   uint8_t result;
   Sizes sizes;
   Flags needs;
   Flags inherits;
};

/// Several opcodes share a bit. That lets a few variants pass this filter and fail the full match.
constexpr uint64_t opcode_bit(Op op)
{
   return uint64_t{1} << static_cast<unsigned>(op) % 64;
}

/// A rule's pattern, with the operands of each commutative operation in one order.
struct Variant {
   uint16_t rule;
   uint16_t first_node;
   uint64_t second_level; ///< The opcode_bit() of all that must be among the sources' sources.
};

/// Up to 32 variants with one root, in the order in which they are tried. A set of them is a mask.
struct Group {
   /// For each source, and each class of opcode, the variants that allow that source there.
   uint32_t first_filter;
   uint16_t first_variant;
   uint32_t in_phase[5];
};

struct Root {
   uint8_t first_group;
   uint8_t num_groups;
   bool is_approximated;
   bool is_lowered;
};

/// All the rules of one target.
struct Table {
   /// The bits of each literal in 16 bits or fewer, in 32 and in 64.
   const uint64_t (*literals)[3];
   const Node* nodes;
   const Step* steps;
   const Rule* rules;
   const Variant* variants;
   unsigned num_source_classes;
   const uint8_t* source_classes; ///< By opcode, intrinsics included.
   const uint32_t* filters;
   const Group* groups;
   const Root* roots; ///< By ALU opcode.

   const Root& root(Op op) const { return roots[static_cast<unsigned>(op)]; }
};

} // namespace halfpipe::nir::rules
