// What the tables say of each opcode and intrinsic. Passes ask this instead of listing opcodes.

#pragma once

#include "compiler/nir/enums.h"
#include "compiler/nir/op.h"

namespace halfpipe::nir {

enum class Trait : uint32_t {
   Pure = 1 << 0,         ///< Equal sources give an equal result.
   Speculatable = 1 << 1, ///< May run where the program would not have run it.
   SideEffect = 1 << 2,   ///< Stays even if its result is unused.
   Reads = 1 << 3,        ///< Memory, of OpInfo::modes or of its deref's mode.
   Writes = 1 << 4,
   Kills = 1 << 5,
   /// Depends on which invocations are active, so it is merged or moved only within its block.
   Convergent = 1 << 6,
   NeedsHelpers = 1 << 7,
   Subgroup = 1 << 8,
   /// With none of these three, a result varies only as far as its sources and its memory do.
   Divergent = 1 << 9,
   Uniform = 1 << 10, ///< One value for the active invocations, whatever the sources.
   PerWorkgroup = 1 << 11,

   Commutative = 1 << 12, ///< In its first two sources.
   Associative = 1 << 13, ///< For floats, only under Flag::Reassociate.
   Conversion = 1 << 14,
   MayNarrow = 1 << 15,
   Transcendental = 1 << 20, ///< A float function that GPUs approximate in a unit of its own.

   Deref = 1 << 16,
   Texture = 1 << 17,
   Variadic = 1 << 18,
   HasResult = 1 << 19, ///< Of an intrinsic; an ALU opcode always has one.
   Opaque = 1 << 21,    ///< Only a writer of the source's own language can do anything with it.
};
using Traits = FlagSet<Trait>;
HALFPIPE_FLAG_OPERATORS(Trait)

struct AluType {
   BaseType base = BaseType::Uint;
   uint8_t bit_size = 0; ///< 0 for the size that the opcode's unsized types share.
};

struct OpInfo {
   static constexpr unsigned max_alu_sources = 4;
   static constexpr unsigned max_indices = 5;

   const char* name = nullptr;
   Traits traits;
   Modes modes;             ///< What it reads or writes; empty if its deref decides.
   uint8_t num_sources = 0; ///< Not counting variadic ones.
   uint8_t num_indices = 0;
   uint8_t num_components = 0; ///< 0 if there is no result, or the instruction chooses.
   AluType result;             ///< Of an intrinsic, only the size counts: 0 if not fixed.
   AluType sources[max_alu_sources] = {};
   Index indices[max_indices] = {};
};

extern const OpInfo op_infos[num_ops];
/// Where each intrinsic keeps each kind of index, or -1.
extern const int8_t index_positions[num_ops - num_alu_ops][num_index_kinds];

inline const OpInfo& info(Op op)
{
   return op_infos[static_cast<unsigned>(op)];
}

constexpr bool is_alu(Op op)
{
   return static_cast<unsigned>(op) < num_alu_ops;
}

inline int index_position(Op op, Index index)
{
   const unsigned intrinsic = static_cast<unsigned>(op) - num_alu_ops;
   return is_alu(op) ? -1 : index_positions[intrinsic][static_cast<unsigned>(index)];
}

} // namespace halfpipe::nir
