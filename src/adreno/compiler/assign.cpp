// Groups are the hard part, so they are placed first, the longest first, and lone values then flow
// round them. A table tells for every gap which halves of the file are taken.
//
// A special function, a sample or a store reads its sources some time after it issues, and
// overwriting one costs an (ss). So such a source keeps a weaker claim on its register for a while,
// which others respect as long as the budget has room.

#include "adreno/compiler/assign.h"

#include "adreno/compiler/delays.h"
#include "util/bits.h"

#include <algorithm>
#include <tuple>

namespace halfpipe::adreno {
namespace {

constexpr uint64_t even_units = 0x5555555555555555;
/// Half registers reach only this far.
constexpr int half_units = isa::reg::first_shared;
/// In instructions.
constexpr uint32_t late_read_span = 8;

/// For each gap, a set of halves. Most shaders stay within its first word.
class Occupancy {
public:
   explicit Occupancy(uint32_t gaps) : gaps_(gaps) {}

   uint64_t taken(unsigned word, std::span<const Segment> segments) const
   {
      uint64_t result = 0;
      if (rows_[word].empty())
         return result;
      for (const Segment segment : segments) {
         for (uint32_t gap = segment.begin; gap < segment.end; ++gap)
            result |= rows_[word][gap];
      }
      return result;
   }

   void take(int unit, int units, std::span<const Segment> segments)
   {
      std::vector<uint64_t>& row = rows_[unit / 64];
      row.resize(gaps_);
      const uint64_t mask = bit_mask(units) << unit % 64;
      for (const Segment segment : segments) {
         for (uint32_t gap = segment.begin; gap < segment.end; ++gap)
            row[gap] |= mask;
      }
   }

private:
   uint32_t gaps_;
   std::array<std::vector<uint64_t>, RegisterSet::words> rows_;
};

enum class Packing : uint8_t {
   Spread, ///< In the order of the code, avoiding registers that are still being read.
   Tight,  ///< In the same order, taking the lowest that is free.
   LongestFirst,
};

class Assigner {
public:
   Assigner(Function& function, const Liveness& liveness, const AssignOptions& options);

   std::optional<uint32_t> run(Packing packing);

private:
   /// The halves of one word that a value cannot have, and those that it had better not.
   struct Conflicts {
      uint64_t hard = 0;
      uint64_t soft = 0;
   };

   void find_late_reads();
   Conflicts conflicts(Value value, unsigned word) const;
   int end_unit(File file) const;
   bool place_group(GroupId group);
   bool place_value(Value value);
   void place(Value value, int reg);

   Function& f_;
   const AssignOptions& options_;
   LiveRanges ranges_;
   IdVector<Value, Segment> late_reads_;
   Buckets<Value> members_;
   std::vector<GroupId> groups_;
   std::vector<Value> loose_;

   Packing packing_ = Packing::Spread;
   Occupancy taken_{0};
   Occupancy being_read_{0};
   int highest_unit_ = 0;
};

Assigner::Assigner(Function& function, const Liveness& liveness, const AssignOptions& options)
   : f_(function), options_(options), ranges_(function, liveness),
     late_reads_(function.values.size())
{
   std::vector<Keyed<Value>> members;
   const auto add = [&](Value value) {
      if (value && f_[value].group)
         members.push_back({f_[value].group.index, value});
      else if (value && f_[value].file != File::Fixed)
         loose_.push_back(value);
   };
   for (const BlockId block : f_.blocks.keys()) {
      for_each_entry_def(f_, block, add);
      for (const InstrId id : f_[block].instrs)
         std::ranges::for_each(f_.defs(f_[id]), add);
   }
   members_ = {members, f_.groups.size()};
   for (const GroupId group : f_.groups.keys()) {
      if (!members_[group.index].empty())
         groups_.push_back(group);
   }
   std::ranges::stable_sort(groups_, {}, [&](GroupId id) {
      const Group& group = f_.groups[id];
      const int units = group.length * units_of(f_[members_[id.index][0]].file);
      return std::tuple(group.fixed_base == Group::anywhere,
                        group.last_base >= isa::reg::first_shared / 2, -units);
   });
   find_late_reads();
}

void Assigner::find_late_reads()
{
   for (const BlockId block : f_.blocks.keys()) {
      uint32_t gap = ranges_.start(block);
      const uint32_t end = gap + f_[block].instrs.size() + 1;
      for (const InstrId id : f_[block].instrs) {
         ++gap;
         if (!reads_late(f_[id].info()))
            continue;
         for (const Value value : f_.uses(f_[id])) {
            if (value)
               late_reads_[value] = {std::min(gap + 1, end),
                                     std::min(gap + 1 + late_read_span, end)};
         }
      }
   }
}

Assigner::Conflicts Assigner::conflicts(Value value, unsigned word) const
{
   Conflicts result{.hard = options_.reserved.bits[word] | taken_.taken(word, ranges_[value])};
   result.soft = result.hard;
   if (packing_ == Packing::Spread) {
      const uint32_t written = ranges_[value][0].begin;
      result.soft |= being_read_.taken(word, std::array{Segment{written, written + 1}}) |
                     taken_.taken(word, {&late_reads_[value], 1});
   }
   return result;
}

int Assigner::end_unit(File file) const
{
   const int end = static_cast<int>(options_.budget) * units_per_vec4;
   return file == File::Half ? std::min(end, half_units) : end;
}

void Assigner::place(Value value, int reg)
{
   const int units = units_of(f_[value].file);
   f_[value].reg = reg;
   taken_.take(reg * units, units, ranges_[value]);
   if (packing_ == Packing::Spread && late_reads_[value].end)
      being_read_.take(reg * units, units, {&late_reads_[value], 1});
   highest_unit_ = std::max(highest_unit_, (reg + 1) * units);
}

bool Assigner::place_value(Value value)
{
   const File file = f_[value].file;
   const auto first_free = [&](uint64_t taken, int word, int end) {
      uint64_t free = ~taken & bit_mask(std::max(end - 64 * word, 0));
      if (file == File::Full)
         free &= free >> 1 & even_units;
      return free ? 64 * word + std::countr_zero(free) : -1;
   };

   const int end = end_unit(file);
   int fallback = -1;
   for (int word = 0; 64 * word < end; ++word) {
      const Conflicts own = conflicts(value, word);
      if (const int unit = first_free(own.soft, word, end); unit >= 0) {
         fallback = unit;
         break;
      }
      if (fallback < 0)
         fallback = first_free(own.hard, word, end);
   }
   if (fallback >= 0)
      place(value, fallback / units_of(file));
   return fallback >= 0;
}

bool Assigner::place_group(GroupId id)
{
   const Group& group = f_.groups[id];
   const std::span<const Value> members = members_[id.index];
   const File file = f_[members[0]].file;
   const int units = units_of(file);
   int length = 0;
   for (const Value member : members)
      length = std::max(length, f_[member].offset + 1);

   // The conflicts of each cell, found a word at a time as the search gets there.
   std::vector<std::array<Conflicts, RegisterSet::words>> cells(length);
   int known_words = 0;
   const auto fits = [&](int base, uint64_t Conflicts::*kind) {
      for (; 64 * known_words < (base + length) * units; ++known_words) {
         for (const Value member : members) {
            const Conflicts own = conflicts(member, known_words);
            cells[f_[member].offset][known_words].hard |= own.hard;
            cells[f_[member].offset][known_words].soft |= own.soft;
         }
      }
      for (int offset = 0; offset < length; ++offset) {
         const int unit = (base + offset) * units;
         if (cells[offset][unit / 64].*kind >> unit % 64 & bit_mask(units))
            return false;
      }
      return true;
   };
   const auto search = [&](uint64_t Conflicts::*kind) {
      const int last = std::min<int>(end_unit(file) / units - length, group.last_base);
      for (int base = 0; base <= last; ++base) {
         if (fits(base, kind))
            return base;
      }
      return -1;
   };

   int base = group.fixed_base;
   if (base < 0 && packing_ == Packing::Spread)
      base = search(&Conflicts::soft);
   if (base < 0)
      base = search(&Conflicts::hard);
   if (base < 0 || (base + length) * units > end_unit(file))
      return false;
   for (const Value member : members)
      place(member, base + f_[member].offset);
   return true;
}

std::optional<uint32_t> Assigner::run(Packing packing)
{
   packing_ = packing;
   taken_ = being_read_ = Occupancy(ranges_.gaps());
   highest_unit_ = 0;
   std::vector<Value> loose = loose_;
   if (packing == Packing::LongestFirst) {
      std::ranges::stable_sort(loose, std::greater(), [&](Value value) {
         return ranges_[value].back().end - ranges_[value].front().begin;
      });
   }
   // Halves go first where full registers could crowd them out of the part that they can reach.
   if (end_unit(File::Full) > half_units)
      std::ranges::stable_partition(loose, [&](Value value) { return f_.is_half(value); });

   if (!std::ranges::all_of(groups_, [&](GroupId group) { return place_group(group); }) ||
       !std::ranges::all_of(loose, [&](Value value) { return place_value(value); }))
      return std::nullopt;
   return div_round_up(highest_unit_, units_per_vec4);
}

} // namespace

int RegisterSet::size() const
{
   int count = 0;
   for (const uint64_t word : bits)
      count += std::popcount(word);
   return count;
}

std::optional<uint32_t> assign_registers(Function& function, const Liveness& liveness,
                                         const AssignOptions& options)
{
   Assigner assigner(function, liveness, options);
   for (const Packing packing : {Packing::Spread, Packing::Tight, Packing::LongestFirst}) {
      if (const std::optional<uint32_t> footprint = assigner.run(packing))
         return footprint;
   }
   return std::nullopt;
}

} // namespace halfpipe::adreno
