// The registers of one wave. A fiber is the hardware's word for one invocation of a wave.
//
// Each 32-bit register is a row with a lane for every fiber, so that an instruction is a loop which
// the host can vectorise. Shared registers, predicates and address registers are rows like the
// others, at their encoded numbers; a shared row repeats its value.

#pragma once

#include "adreno/isa/instruction.h"
#include "execution/device/stage_io.h"
#include "util/bits.h"

#include <string>

// Marks a loop over lanes, to be built for wider vectors too. The results are the same bits. Clang
// cannot clone templates, and a sanitizer is not yet running when the clone is chosen.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) &&                 \
   !defined(__SANITIZE_ADDRESS__)
#define HALFPIPE_LANE_LOOP [[gnu::target_clones("avx2", "default")]]
#else
#define HALFPIPE_LANE_LOOP
#endif

namespace halfpipe::sim {

using Mask = device::InvocationMask;
using device::count_invocations;
using device::first_invocations;
using device::for_each_invocation;
using device::has_invocation;
using device::invocation_bit;
using device::invocation_of_each_quad;
using device::lowest_invocation;

constexpr unsigned max_fibers = device::max_batch_size;
/// Rows are processed in whole groups of this many lanes.
constexpr unsigned lane_group = 16;

using Lanes = device::PerInvocation<uint32_t>;

/// The fibers in which each half of a value is undefined. A 16-bit value has only `low`.
struct Undefined {
   Mask low = 0;
   Mask high = 0;

   static Undefined in(Mask fibers) { return {fibers, fibers}; }
   Mask any() const { return low | high; }
};

/// A value for every fiber, on its way to a register.
struct Values {
   alignas(64) Lanes lanes;
   Undefined undefined;

   void set(unsigned fiber, uint32_t bits, bool is_undefined = false)
   {
      lanes[fiber] = bits;
      if (is_undefined) [[unlikely]] {
         undefined.low |= invocation_bit(fiber);
         undefined.high |= invocation_bit(fiber);
      }
   }
};

namespace row {
constexpr unsigned first_shared = isa::reg::first_shared;
constexpr unsigned end_of_shared = isa::reg::end_of_shared;
/// Numbers that no register has. These rows hold the operands that aliases give a sample.
constexpr unsigned first_aliased = end_of_shared;
constexpr unsigned a0 = isa::reg::a0;
constexpr unsigned a1 = isa::reg::a1;
constexpr unsigned p0 = isa::reg::p0;
constexpr unsigned discard = isa::reg::discard;
constexpr unsigned count = 256;
} // namespace row

/// A full or half register, by the bits that it occupies. A unit is 16 bits; row r has 2r and 2r+1.
/// So r0.y is units 2 and 3, and hr0.w, which is its high half, is unit 3.
struct Cell {
   uint16_t unit = 0;
   bool half = false;

   /// From the encoded number. Half registers overlay the lower half of their file.
   static constexpr Cell of(unsigned number, bool half)
   {
      if (number >= row::p0 || !half)
         return {static_cast<uint16_t>(2 * number), false};
      if (number >= row::end_of_shared)
         return {static_cast<uint16_t>(2 * number), true};
      const unsigned file = number >= row::first_shared ? row::first_shared : 0;
      return {static_cast<uint16_t>(file + number), true};
   }

   constexpr unsigned row() const { return unit / 2; }
   /// The halves of its row that it occupies, the low one at bit 0.
   constexpr unsigned halves() const { return half ? 1 << (unit & 1) : 3; }
   constexpr unsigned shift() const { return 16 * (unit & 1); }
   constexpr bool is_shared() const
   {
      return row() >= row::first_shared && row() < row::end_of_shared;
   }
   constexpr bool is_predicate() const { return row() >= row::p0 && row() < row::discard; }
   constexpr bool is_address() const { return row() == row::a0 || row() == row::a1; }

   constexpr bool overlaps(Cell other) const
   {
      return row() == other.row() && halves() & other.halves();
   }

   /// The register `count` components further on.
   constexpr Cell operator+(unsigned count) const
   {
      return {static_cast<uint16_t>(unit + (half ? count : 2 * count)), half};
   }

   std::string name() const;
};

constexpr Cell a0_cell = Cell::of(row::a0, true);
constexpr Cell a1_cell = Cell::of(row::a1, true);

class RegisterFile {
public:
   explicit RegisterFile(unsigned footprint);

   /// Makes every register undefined and all of `fibers` active. Lanes of others mean nothing.
   void reset(Mask fibers);

   /// How many lanes a loop must cover: a multiple of lane_group.
   unsigned lanes() const { return lanes_; }
   Mask active() const { return active_; }
   void set_active(Mask fibers) { active_ = fibers; }

   const uint32_t* row(Cell cell) const { return rows_[cell.row()].data(); }

   /// A half is zero-extended.
   uint32_t read(Cell cell, unsigned fiber) const
   {
      const uint32_t word = rows_[cell.row()][fiber];
      return cell.half ? word >> cell.shift() & 0xffff : word;
   }

   Undefined undefined(Cell cell) const
   {
      return {undefined_[cell.unit], cell.half ? 0 : undefined_[cell.unit + 1]};
   }

   /// The fibers in which any of `count` registers from `first` is undefined.
   Mask undefined_run(Cell first, unsigned count) const;

   /// The fibers whose predicate is true.
   Mask predicate(Cell cell) const;

   /// Writes the active fibers. A register of the wave takes the lowest one's value.
   void write(Cell cell, const uint32_t* values, const Undefined& undefined);
   void write(Cell cell, const Values& values)
   {
      write(cell, values.lanes.data(), values.undefined);
   }
   void fill(Cell cell, uint32_t value, bool undefined = false);

   /// Writes every fiber, active or not.
   void write_all(Cell cell, const Values& values);

   /// Makes the register undefined in `fibers`.
   void forget(Cell cell, Mask fibers);

private:
   const uint32_t* active_lanes();
   void mark(Cell cell, const Undefined& undefined, Mask fibers);

   alignas(64) std::array<Lanes, row::count> rows_;
   alignas(64) Lanes active_lanes_; ///< All ones in each fiber of `expanded_`.
   std::array<Mask, 2 * size_t{row::count}> undefined_;
   Mask launched_ = 0;
   Mask active_ = 0;
   Mask expanded_ = 0;
   unsigned used_rows_;
   unsigned lanes_ = 0;
};

/// Calls `visit` for each of `lanes` lanes, in a shape that compilers vectorise without a tail.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_lane(unsigned lanes, Visit visit)
{
   const size_t end = lanes & ~(lane_group - 1);
   for (size_t i = 0; i < end; ++i)
      visit(i);
}

} // namespace halfpipe::sim
