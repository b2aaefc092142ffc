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
#include "adreno/compiler/gap_table.h"
#include "util/bits.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

constexpr uint64_t even_units = 0x5555555555555555;
/// Half registers reach only this far.
constexpr int half_units = isa::reg::first_shared;
/// In instructions.
constexpr uint32_t late_read_span = 8;
/// With more items than this left over, no other order has been seen to fit them all.
constexpr int most_misfits = 6;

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
   int place_all();
   Conflicts conflicts(Value value, unsigned word) const;
   Conflicts conflicts(GroupId group, unsigned word) const;
   template <typename ValueOrGroup>
   int find_room(ValueOrGroup item, File file, int end) const;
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
   GapTable taken_{0};
   GapTable being_read_{0};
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
   if (word >= RegisterSet::words)
      return {};
   uint64_t hard = options_.reserved.bits[word];
   for (const Segment segment : ranges_[value])
      hard |= taken_.taken(word, segment);
   if (!spreads_)
      return {hard, hard};
   const uint32_t written = ranges_[value][0].begin;
   return {hard, hard | being_read_.taken(word, {written, written + 1}) |
                    taken_.taken(word, late_reads_[value])};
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
   const unsigned word = reg * units / 64;
   const uint64_t halves = bit_mask(units) << reg * units % 64;
   for (const Segment segment : ranges_[value])
      taken_.take(word, halves, segment);
   if (spreads_)
      being_read_.take(word, halves, late_reads_[value]);
   highest_unit_ = std::max(highest_unit_, (reg + 1) * units);
}

/// The first register below the half `end` that has no conflict, or else no hard one, or else -1.
template <typename ValueOrGroup>
int Assigner::find_room(ValueOrGroup item, File file, int end) const
{
   const auto first_free = [&](uint64_t taken, int word) {
      uint64_t free = ~taken & bit_mask(end - 64 * word);
      const uint64_t whole = free & free >> 1 & even_units;
      const uint64_t beside_another = free & ~(whole | whole << 1);
      if (file == File::Full)
         free = whole;
      else if (std::is_same_v<ValueOrGroup, Value> && beside_another)
         free = beside_another;
      return free ? (64 * word + std::countr_zero(free)) / units_of(file) : -1;
   };

   int fallback = -1;
   for (int word = 0; 64 * word < end; ++word) {
      const Conflicts own = conflicts(item, word);
      if (const int reg = first_free(own.soft, word); reg >= 0)
         return reg;
      if (fallback < 0)
         fallback = first_free(own.hard, word);
   }
   return fallback;
}

bool Assigner::place_value(Value value)
{
   const int reg = find_room(value, f_[value].file, end_unit(f_[value].file));
   if (reg >= 0)
      place(value, reg);
   return reg >= 0;
}

/// For each half of one word, whether a group that began there would meet a conflict.
Assigner::Conflicts Assigner::conflicts(GroupId group, unsigned word) const
{
   Conflicts result;
   for (const Value member : members_[group.index]) {
      const unsigned unit = 64 * word + f_[member].offset * units_of(f_[member].file);
      const unsigned shift = unit % 64;
      const Conflicts low = conflicts(member, unit / 64);
      const Conflicts high = shift ? conflicts(member, unit / 64 + 1) : Conflicts{};
      result.hard |= low.hard >> shift | high.hard << (64 - shift) % 64;
      result.soft |= low.soft >> shift | high.soft << (64 - shift) % 64;
   }
   return result;
}

bool Assigner::place_group(GroupId id)
{
   const Group& group = f_.groups[id];
   const std::span<const Value> members = members_[id.index];
   const File file = f_[members[0]].file;
   int length = 0;
   for (const Value member : members)
      length = std::max(length, f_[member].offset + 1);

   const int last = std::min<int>(end_unit(file) / units_of(file) - length, group.last_base);
   const int base = group.fixed_base != Group::anywhere
                       ? group.fixed_base
                       : find_room(id, file, (last + 1) * units_of(file));
   if (base < 0 || base > last)
      return false;
   for (const Value member : members)
      place(member, base + f_[member].offset);
   return true;
}

/// Counts the items that find no room, and moves them to the front of those of their freedom.
int Assigner::place_all()
{
   taken_ = being_read_ = GapTable(ranges_.gaps());
   highest_unit_ = 0;
   int misfits = 0;
   auto front = items_.begin();
   for (auto item = items_.begin(); item != items_.end(); ++item) {
      if (item != items_.begin() && item[-1].freedom != item->freedom)
         front = item;
      const GroupId group = f_[item->first].group;
      if (group ? place_group(group) : place_value(item->first))
         continue;
      if (++misfits > most_misfits || spreads_)
         break;
      front = std::rotate(front, item, item + 1);
   }
   return misfits;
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
      const int misfits = place_all();
      if (misfits == 0)
         return div_round_up(highest_unit_, units_per_vec4);
      if (misfits > most_misfits)
         break;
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
