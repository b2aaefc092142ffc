// What an instruction reads and writes, and when: all that the hazard rules need to know about it
// (docs/adreno/scheduling.md sections 1 to 3).

#pragma once

#include "adreno/isa/instruction.h"
#include "execution/simulator/gpu_features.h"
#include "execution/simulator/registers.h"
#include "util/small_vector.h"

namespace halfpipe::sim {

/// What a read does with the register's value.
enum class Use : uint8_t {
   Value,
   Last,    ///< The operand has (last), so the value is gone afterwards.
   Padding, ///< Nothing: the register only lies between the parts of a sample's source.
};

/// An instruction can have parts that do not see each other: its repetitions, the moves of a swz,
/// or the channels of a derivative. A set of them has a bit for each.
constexpr uint8_t all_parts = 0xf;

struct Access {
   Cell cell;
   uint8_t cycle = 0; ///< Counted from the instruction's issue.
   Use use = Use::Value;
   uint8_t parts =
      all_parts; ///< That it belongs to. A write depends only on the reads of its part.
};

/// An alias.tex: for the next instruction of category 5, the register `name` stands for `value`.
struct Alias {
   isa::Operand name;
   isa::Operand value;
};

/// The alias for one component of a register operand, if there is one.
const Alias* find_alias(std::span<const Alias> aliases, const isa::Operand& operand,
                        unsigned component);

/// Where an instruction runs.
enum class Pipe : uint8_t {
   Flow,       ///< Categories 0 and 7.
   Alu,        ///< Its results are ready after delay slots.
   Scalar,     ///< The scalar ALU, which works in order.
   SharedMove, ///< Any other move to a shared register, or to a1.x in an early preamble.
   Async,      ///< Categories 4 to 6.
};

struct Timing {
   SmallVector<Access, 4> reads;
   SmallVector<Access, 4> writes;
   Pipe pipe = Pipe::Flow;
   uint8_t slots = 0; ///< Delay slots that it fills.
   Delays delays{};   ///< That its reads need.
   bool waits_ss = false;
   bool waits_sy = false;
   bool result_needs_ss = false;
   bool result_needs_sy = false;
   bool sy_frees_sources = false; ///< Its result shows that it has read them.
   bool is_nop = false;
   bool is_barrier = false;     ///< bar, fence or ccinv.
   bool completes_pair = false; ///< It writes what the first of its pair did, with no wait.
};

/// Leaves out the registers that relative operands reach, which only a0.x can tell, and takes a
/// store that may be of one byte to be so. `aliases` are those that stand before the instruction.
/// Throws a Fault if an operand lies outside its file or the footprint.
Timing timing_of(const isa::Instruction& in, const GpuFeatures& gpu, unsigned footprint,
                 std::span<const Alias> aliases = {});

/// Adds the other three channels, for a store that might have been of one byte but is of a texel.
void add_texel_reads(Timing& timing, const isa::Instruction& in, unsigned footprint);

/// Adds what the relative register operands reach when a0.x is `index`, if that is in range.
void add_relative_accesses(Timing& timing, const isa::Instruction& in, const GpuFeatures& gpu,
                           int index, unsigned footprint);

/// Whether a per-fiber register of this number exists in a program with this footprint.
constexpr bool in_footprint(int number, bool half, unsigned footprint)
{
   return number >= 0 && number < int{row::first_shared} &&
          number / (half ? 8 : 4) < static_cast<int>(footprint);
}

inline Cell cell_of(const isa::Operand& operand)
{
   return Cell::of(operand.value, operand.half);
}

/// Where the parts of a sample's two sources are, counted in registers (docs/adreno/semantics.md
/// section 9).
struct TextureLayout {
   uint8_t coordinates = 0; ///< How many; also the number of offsets and of each gradient's parts.
   uint8_t reference = 0;
   uint8_t layer = 0;
   uint8_t sample = 0;
   uint8_t gradients = 0;
   uint8_t first_count = 0;
   uint8_t level = 0;     ///< In the second source, after the offsets.
   uint8_t min_level = 0; ///< After the level.
   uint8_t second_count = 0;
};

TextureLayout texture_layout(const isa::Instruction& in);

/// How many consecutive registers source `index` of a category 5 instruction spans.
unsigned texture_source_size(const isa::Instruction& in, unsigned index);

} // namespace halfpipe::sim
