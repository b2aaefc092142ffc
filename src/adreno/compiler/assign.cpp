// A table tells for every gap which halves of the file are taken, and values are fitted into it one
// group or lone value at a time. At first the groups go first, and lone values flow round them. If
// that fails, whatever found no room moves to the front (Joslin and Clements, "Squeaky wheel"
// optimization, JAIR 1999), and in the end the longest-lived go first.
//
// A special function, a sample or a store reads its sources some time after it issues, and
// overwriting one costs an (ss). So such a source keeps a weaker claim on its register for a while,
// which others respect as long as the budget has room.

#include "adreno/compiler/assign.h"

#include "adreno/compiler/delays.h"
#include "util/bits.h"

#include <algorithm>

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
      if (rows_[unit / 64].empty())
         rows_[unit / 64].resize(gaps_);
      uint64_t* row = rows_[unit / 64].data();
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

/// A group or a lone value.
struct Item {
   Value first;
   /// 0 for fixed registers, 1 for what cannot reach the whole budget, and otherwise 2.
   uint8_t freedom = 2;
   uint32_t gaps = 0; ///< From its first definition to its last use.
};

class Assigner {
public:
   Assigner(Function& function, const Liveness& liveness, const AssignOptions& options);

   std::optional<uint32_t> run();

private:
   /// The halves of one word that a value cannot have, and those that it had better not.
   struct Conflicts {
      uint64_t hard = 0;
      uint64_t soft = 0;
   };

   void add_items();
   void find_late_reads();
   bool place_all();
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
   std::vector<Item> items_;

   bool spreads_ = true; ///< Avoids registers that are still being read, where there is a choice.
   Occupancy taken_{0};
   Occupancy being_read_{0};
   int highest_unit_ = 0;
};

Assigner::Assigner(Function& function, const Liveness& liveness, const AssignOptions& options)
   : f_(function), options_(options), ranges_(function, liveness),
     late_reads_(function.values.size())
{
   add_items();
   find_late_reads();
}

void Assigner::add_items()
{
   std::vector<Keyed<Value>> members;
   std::vector<Value> firsts;
   IdVector<GroupId, uint32_t> ends(f_.groups.size());
   const auto add = [&](Value value) {
      if (!value || f_[value].file == File::Fixed)
         return;
      const GroupId group = f_[value].group;
      if (!group || !ends[group])
         firsts.push_back(value);
      if (group) {
         members.push_back({group.index, value});
         ends[group] = std::max(ends[group], ranges_[value].back().end);
      }
   };
   firsts.reserve(f_.values.size());
   for (const BlockId block : f_.blocks.keys()) {
      for_each_entry_def(f_, block, add);
      for (const InstrId id : f_[block].instrs)
         std::ranges::for_each(f_.defs(f_[id]), add);
   }
   members_ = {members, f_.groups.size()};

   // A counting sort: by freedom, and then the longest groups first.
   constexpr int longest = 8 * 2 + 1;
   std::vector<Keyed<Item>> items;
   items.reserve(firsts.size());
   for (const Value value : firsts) {
      const GroupId id = f_[value].group;
      const Group group = id ? f_.groups[id] : Group{};
      const int units = units_of(f_[value].file);
      const bool confined = (group.last_base + group.length) * units < end_unit(File::Full);
      const Item item{value,
                      uint8_t(group.fixed_base != Group::anywhere ? 0
                              : confined                          ? 1
                                                                  : 2),
                      (id ? ends[id] : ranges_[value].back().end) - ranges_[value][0].begin};
      const int size = std::min(group.length * units, longest - 1);
      items.push_back({static_cast<uint32_t>(item.freedom * longest + longest - 1 - size), item});
   }
   const Buckets<Item> sorted(items, 3 * longest);
   items_.reserve(items.size());
   for (uint32_t key = 0; key < 3 * longest; ++key)
      items_.insert(items_.end(), sorted[key].begin(), sorted[key].end());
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
   if (spreads_) {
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
   if (spreads_ && late_reads_[value].end)
      being_read_.take(reg * units, units, {&late_reads_[value], 1});
   highest_unit_ = std::max(highest_unit_, (reg + 1) * units);
}

bool Assigner::place_value(Value value)
{
   const File file = f_[value].file;
   const auto first_free = [&](uint64_t taken, int word, int end) {
      uint64_t free = ~taken & bit_mask(std::max(end - 64 * word, 0));
      const uint64_t whole = free & free >> 1 & even_units;
      if (file == File::Full)
         free = whole;
      else if (const uint64_t beside_another = free & ~(whole | whole << 1))
         free = beside_another;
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
   SmallVector<std::array<Conflicts, RegisterSet::words>, 8> cells(length);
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
   if (base < 0 && spreads_)
      base = search(&Conflicts::soft);
   if (base < 0)
      base = search(&Conflicts::hard);
   if (base < 0 || (base + length) * units > end_unit(file))
      return false;
   for (const Value member : members)
      place(member, base + f_[member].offset);
   return true;
}

/// Moves the items that find no room to the front of those of their freedom.
bool Assigner::place_all()
{
   taken_ = being_read_ = Occupancy(ranges_.gaps());
   highest_unit_ = 0;
   bool fits = true;
   auto front = items_.begin();
   for (auto item = items_.begin(); item != items_.end(); ++item) {
      if (item != items_.begin() && item[-1].freedom != item->freedom)
         front = item;
      const GroupId group = f_[item->first].group;
      if (group ? place_group(group) : place_value(item->first))
         continue;
      if (spreads_)
         return false;
      fits = false;
      front = std::rotate(front, item, item + 1);
   }
   return fits;
}

std::optional<uint32_t> Assigner::run()
{
   constexpr int attempts = 5;
   constexpr int by_lifetime = 3;
   for (int attempt = 0; attempt < attempts; ++attempt) {
      spreads_ = attempt == 0;
      if (attempt == by_lifetime)
         std::ranges::stable_sort(
            items_, {}, [](const Item& item) { return std::pair(item.freedom, ~item.gaps); });
      if (place_all())
         return div_round_up(highest_unit_, units_per_vec4);
   }
   return std::nullopt;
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
   return Assigner(function, liveness, options).run();
}

} // namespace halfpipe::adreno
