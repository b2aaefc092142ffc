#include "execution/simulator/registers.h"

#include "util/format.h"

#include <cassert>
#include <cstring>
#include <utility>

namespace halfpipe::sim {
namespace {

/// What a register holds before its first write: no useful float, address or count at any width.
constexpr uint32_t poison = 0xfdeafdeb;

HALFPIPE_LANE_LOOP void insert(uint32_t* __restrict row, const uint32_t* __restrict values,
                               unsigned shift, uint32_t field, unsigned lanes)
{
   for_each_lane(lanes, [=](size_t i) { row[i] ^= (row[i] ^ values[i] << shift) & field; });
}

HALFPIPE_LANE_LOOP void insert_where(uint32_t* __restrict row, const uint32_t* __restrict values,
                                     unsigned shift, uint32_t field,
                                     const uint32_t* __restrict enabled, unsigned lanes)
{
   for_each_lane(lanes,
                 [=](size_t i) { row[i] ^= (row[i] ^ values[i] << shift) & field & enabled[i]; });
}

/// Bit i of a word stands for lane i.
constexpr auto lane_bits = [] {
   std::array<uint32_t, 32> bits{};
   for (unsigned i = 0; i < bits.size(); ++i)
      bits[i] = 1u << i;
   return bits;
}();

/// Of one group of lanes, which hold 0 or 1.
[[gnu::always_inline]] inline uint32_t pack_group(const uint32_t* values)
{
   uint32_t group = 0;
   for (size_t i = 0; i < lane_group; ++i)
      group |= -(values[i] & 1) & lane_bits[i];
   return group;
}

HALFPIPE_LANE_LOOP Mask pack(const uint32_t* values, unsigned lanes)
{
   Mask fibers = 0;
   for (; lanes; lanes -= lane_group)
      fibers = fibers << lane_group | pack_group(values + lanes - lane_group);
   return fibers;
}

HALFPIPE_LANE_LOOP void unpack(uint32_t* __restrict values, Mask fibers)
{
   for (size_t base = 0; base < max_fibers; base += lane_bits.size(), fibers >>= lane_bits.size()) {
      const auto word = static_cast<uint32_t>(fibers);
      for (size_t i = 0; i < lane_bits.size(); ++i)
         values[base + i] = word & lane_bits[i] ? ~0u : 0;
   }
}

constexpr uint32_t field_of(Cell cell)
{
   return cell.half ? 0xffffu << cell.shift() : ~0u;
}

} // namespace

std::string Cell::name() const
{
   if (is_address())
      return row() == row::a0 ? "a0.x" : "a1.x";
   if (is_predicate())
      return fmt::format("p0.{}", "xyzw"[row() % 4]);
   if (row() >= row::first_aliased && row() < row::a0)
      return "an aliased operand";
   const unsigned number = !half ? row() : is_shared() ? unit - row::first_shared : unit;
   return fmt::format("{}r{}.{}", half ? "h" : "", number / 4, "xyzw"[number % 4]);
}

// Rows outside the footprint are left alone, so their pages are never touched.
RegisterFile::RegisterFile(unsigned footprint) : used_rows_(4 * footprint)
{
   assert(used_rows_ <= row::first_shared);
   for (unsigned i = 0; i < row::count; ++i) {
      if (i < used_rows_ || i >= row::first_shared)
         rows_[i].fill(poison);
   }
   active_lanes_.fill(0);
   std::fill(&undefined_[2 * size_t{row::first_aliased}], &undefined_[2 * size_t{row::a0}],
             ~Mask{0});
}

void RegisterFile::reset(Mask fibers)
{
   launched_ = active_ = fibers;
   lanes_ = lane_group;
   while (lanes_ < max_fibers && fibers >> lanes_)
      lanes_ += lane_group;

   const auto forget_rows = [this](size_t first, size_t end) {
      std::memset(&undefined_[2 * first], 0xff, 2 * (end - first) * sizeof(Mask));
   };
   forget_rows(0, used_rows_);
   forget_rows(row::first_shared, row::end_of_shared);
   forget_rows(row::a0, row::count);
}

Mask RegisterFile::undefined_run(Cell first, unsigned count) const
{
   Mask fibers = 0;
   for (unsigned unit = first.unit; unit < (first + count).unit; ++unit)
      fibers |= undefined_[unit];
   return fibers;
}

Mask RegisterFile::predicate(Cell cell) const
{
   return pack(row(cell), lanes_);
}

const uint32_t* RegisterFile::active_lanes()
{
   if (std::exchange(expanded_, active_) != active_)
      unpack(active_lanes_.data(), active_);
   return active_lanes_.data();
}

inline void RegisterFile::mark(Cell cell, const Undefined& undefined, Mask fibers)
{
   undefined_[cell.unit] ^= (undefined_[cell.unit] ^ undefined.low) & fibers;
   if (!cell.half)
      undefined_[cell.unit + 1] ^= (undefined_[cell.unit + 1] ^ undefined.high) & fibers;
}

void RegisterFile::write(Cell cell, const uint32_t* values, const Undefined& undefined)
{
   uint32_t* to = rows_[cell.row()].data();
   if (cell.is_shared() || cell.row() == row::a1) {
      assert(active_);
      const unsigned fiber = lowest_invocation(active_);
      const uint32_t word = to[0] ^ ((to[0] ^ values[fiber] << cell.shift()) & field_of(cell));
      for_each_lane(lanes_, [=](size_t i) { to[i] = word; });
      const auto spread = [fiber](Mask mask) { return has_invocation(mask, fiber) ? ~Mask{0} : 0; };
      mark(cell, {spread(undefined.low), spread(undefined.high)}, ~Mask{0});
      return;
   }

   mark(cell, undefined, active_);
   if (values == to && !cell.shift())
      return;
   alignas(64) Lanes copy;
   if (values == to) {
      copy = rows_[cell.row()];
      values = copy.data();
   }
   if (active_ != launched_)
      insert_where(to, values, cell.shift(), field_of(cell), active_lanes(), lanes_);
   else if (cell.half)
      insert(to, values, cell.shift(), field_of(cell), lanes_);
   else
      std::memcpy(to, values, lanes_ * sizeof(uint32_t));
}

void RegisterFile::fill(Cell cell, uint32_t value, bool undefined)
{
   alignas(64) Lanes values;
   values.fill(value);
   write(cell, values.data(), Undefined::in(undefined ? ~Mask{0} : 0));
}

void RegisterFile::write_all(Cell cell, const Values& values)
{
   insert(rows_[cell.row()].data(), values.lanes.data(), cell.shift(), field_of(cell), lanes_);
   mark(cell, values.undefined, ~Mask{0});
}

void RegisterFile::forget(Cell cell, Mask fibers)
{
   mark(cell, Undefined::in(fibers), fibers);
}

} // namespace halfpipe::sim
