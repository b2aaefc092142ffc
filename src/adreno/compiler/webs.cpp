#include "adreno/compiler/webs.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

/// A longer group would save a move, but is hard to find room for.
constexpr int longest_merged_group = 8;
/// How far a merge may reach past the fixed registers: the rest of a vec4.
constexpr int past_fixed_registers = 3;

size_t first_ending_after(std::span<const Segment> taken, uint32_t gap)
{
   return std::ranges::upper_bound(taken, gap, {}, &Segment::end) - taken.begin();
}

} // namespace

bool Webs::Cell::is_free(std::span<const Segment> segments) const
{
   return std::ranges::all_of(segments, [&](Segment segment) {
      const size_t next = first_ending_after(taken, segment.begin);
      return next == taken.size() || taken[next].begin >= segment.end;
   });
}

void Webs::Cell::take(std::span<const Segment> segments)
{
   for (const Segment segment : segments) {
      const size_t at = first_ending_after(taken, segment.begin);
      taken.push_back(segment);
      std::rotate(taken.begin() + at, taken.end() - 1, taken.end());
   }
}

GroupId Webs::add(int length)
{
   webs_.add({.cells = std::vector<Cell>(length)});
   return f_.groups.add({});
}

void Webs::put(Value value, Place place, std::span<const Segment> segments)
{
   Web& web = webs_[place.group];
   web.cells.resize(std::max(length(place.group), place.offset + 1));
   web.members.push_back(value);
   web.cells[place.offset].take(segments);
   f_[value].group = place.group;
   f_[value].offset = place.offset;
}

/// Whether `a` is the one that stays where it is when the two merge.
bool Webs::absorbs(GroupId a, GroupId b) const
{
   return is_fixed(a) || (!is_fixed(b) && webs_[a].members.size() > webs_[b].members.size());
}

/// Whether `large` could still be placed with `small` in it from cell `shift` on.
bool Webs::may_extend(GroupId large, GroupId small, int shift) const
{
   const int begin = std::min(shift, 0);
   const int end = std::max(length(large), shift + length(small));
   if (!is_fixed(large))
      return end - begin <= std::max({longest_merged_group, length(large), length(small)});
   return begin == 0 && end <= length(large) + past_fixed_registers &&
          end <= f_.groups[small].last_base;
}

bool Webs::can_merge(Place a, Place b, LateReads late_reads) const
{
   if (a.group == b.group)
      return a == b;
   if (absorbs(b.group, a.group))
      std::swap(a, b);
   const int shift = a.offset - b.offset;
   if (!may_extend(a.group, b.group, shift))
      return false;

   for (int i = std::max(-shift, 0); i < std::min(length(b.group), length(a.group) - shift); ++i) {
      const Cell& own = (*this)[{b.group, i}];
      const Cell& other = (*this)[{a.group, i + shift}];
      if (own.taken.empty() || other.taken.empty())
         continue;
      if ((late_reads == LateReads::Avoid && (own.read_late || other.read_late)) ||
          !other.is_free(own.taken))
         return false;
   }
   return true;
}

void Webs::grow_at_front(GroupId group, int cells)
{
   Web& web = webs_[group];
   web.cells.insert(web.cells.begin(), cells, {});
   for (const Value member : web.members)
      f_[member].offset += cells;
   f_.groups[group].last_base = static_cast<int16_t>(f_.groups[group].last_base - cells);
}

void Webs::merge(Place a, Place b)
{
   if (a == b)
      return;
   if (absorbs(b.group, a.group))
      std::swap(a, b);
   if (b.offset > a.offset)
      grow_at_front(a.group, b.offset - a.offset);
   const int shift = std::max(a.offset - b.offset, 0);

   Web& large = webs_[a.group];
   large.cells.resize(std::max(length(a.group), shift + length(b.group)));
   const Web small = std::exchange(webs_[b.group], {});
   for (size_t i = 0; i < small.cells.size(); ++i) {
      large.cells[i + shift].read_late |= small.cells[i].read_late;
      large.cells[i + shift].take(small.cells[i].taken);
   }
   for (const Value member : small.members) {
      large.members.push_back(member);
      f_[member].group = a.group;
      f_[member].offset += shift;
   }
   int16_t& last_base = f_.groups[a.group].last_base;
   last_base = std::min(last_base, static_cast<int16_t>(f_.groups[b.group].last_base - shift));
}

} // namespace halfpipe::adreno
