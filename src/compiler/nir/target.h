// All that the IR and its passes know of what they compile for. A target fills in one Target, and
// nothing else in src/compiler says which one it is.
//
// The defaults describe a plain GPU: it has every opcode, and no rules or passes of its own.

#pragma once

#include "util/half.h"
#include "util/stage.h"

namespace halfpipe::nir {

struct TargetPasses;

namespace rules {
struct Table;
/// The rules that hold for every target.
extern const Table common_table;
} // namespace rules

/// How floats behave. IR text leaves out what has its default, so the defaults cannot change.
struct FloatMode {
   bool flush_16 = true; ///< Denormal sources and results count as zero, and keep their sign.
   bool flush_32 = true;
   bool fused = false;               ///< Whether fmad rounds only once.
   bool clamp_half_overflow = false; ///< A half result is 65504 where it would be infinite.
   Rounding narrowing = Rounding::TowardZero;
   Rounding int_to_float = Rounding::NearestEven;

   static constexpr FloatMode ieee()
   {
      return {.flush_16 = false, .flush_32 = false, .narrowing = Rounding::NearestEven};
   }
};

struct Limits {
   uint32_t max_attributes = 32;
   /// Upper bounds, from which range analysis learns how large an invocation's ids can be.
   uint32_t max_workgroup_invocations = 1 << 16;
   uint32_t max_workgroups = INT32_MAX; ///< Along one axis, in a shader that is not a kernel.
   uint32_t max_subgroup_size = 128;

   uint32_t max_access_components = 4;
   /// A load of uniforms cannot cross a multiple of this, and is cheapest where it starts at one.
   uint32_t uniform_line_bytes = 16;
   /// A shader with no more halves than this live at once runs as many waves as the GPU holds.
   uint32_t halves_at_full_occupancy = 64;
   /// What unrolling may add to a loop that does not ask for it, in issue slots.
   uint32_t unroll_cost = 700;
   /// Where a driver compiles the result again, a loop that would add more than this is marked as
   /// not to be unrolled. Its body has shrunk, and could otherwise slip under the driver's limit.
   uint32_t driver_unroll_cost = UINT32_MAX;
   /// The early exits of one construct that may become nested ifs. Each level is one more point of
   /// reconvergence, so with more exits than this they stay breaks.
   uint32_t merged_exits = 6;
};

/// Corners that the IR's opcodes define, but that a target may leave undefined. No pass then makes
/// a shader depend on one.
struct Guarantees {
   bool shift_counts_wrap = true;
   bool min_max_skip_nan = true;
   bool division_by_zero_is_harmless = true;
};

/// What one kind of instruction costs, in issue slots.
struct SlotCost {
   uint16_t issue = 1; ///< The slots that it takes itself, once it is lowered.
   uint16_t wait = 0;  ///< Those that typically stay empty before its result can be used.

   constexpr unsigned total() const { return issue + wait; }
};

/// The one table behind every choice between two forms of the IR. analysis/cost.h applies it to an
/// instruction. Whatever has no row here takes one slot.
struct Costs {
   SlotCost transcendental;
   SlotCost integer_multiply;
   SlotCost division_by_constant;
   SlotCost integer_division;
   SlotCost unpack_half;     ///< Of a half that may be denormal, to 32 bits.
   SlotCost indexed_uniform; ///< At a constant offset, a uniform is free.
   SlotCost load;            ///< From memory or a texture.
   SlotCost register_index;  ///< Setting up an index into an array of registers or uniforms.
   SlotCost branch;
   /// Whether 16-bit float arithmetic has twice the rate of 32-bit.
   PerStage<bool> has_double_rate_halves;
};

struct Target {
   const char* name = "GPU"; ///< As messages say it, after "the".
   FloatMode float_mode;
   bool has_16bit_storage = true;
   bool has_64bit_atomics = true; ///< On storage buffers and global memory.
   bool has_subgroups = true;     ///< Beyond elect, votes, ballots and broadcasts.
   bool narrows_integers = true;  ///< Whether relaxed integers may run in 16 bits, as floats do.
   Guarantees guarantees;
   Limits limits;
   Costs costs;
   /// The common rules, followed by the target's own.
   const rules::Table* rules = &rules::common_table;
   const TargetPasses* passes = nullptr;
};

} // namespace halfpipe::nir
