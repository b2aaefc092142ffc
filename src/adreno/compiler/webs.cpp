#include "adreno/compiler/webs.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::adreno {
namespace {

/// A longer web would save a move, but is hard to find room for.
constexpr int max_merged_length = 8;
/// How many registers a merge may add to the web of the fixed inputs: the rest of a vec4.
constexpr int max_growth_of_fixed_web = 3;

size_t first_ending_after(std::span<const Segment> occupied, uint32_t point)
{
   return std::ranges::upper_bound(occupied, point, {}, &Segment::end) - occupied.begin();
}

} // namespace

bool WebBuilder::VirtualRegister::is_free(std::span<const Segment> segments) const
{
   return std::ranges::all_of(segments, [&](Segment segment) {
      const size_t next = first_ending_after(occupied, segment.begin);
      return next == occupied.size() || occupied[next].begin >= segment.end;
   });
}

void WebBuilder::VirtualRegister::occupy(std::span<const Segment> segments)
{
   assert(is_free(segments) && "values that share a register are never live together");
   for (const Segment segment : segments) {
      const size_t at = first_ending_after(occupied, segment.begin);
      occupied.push_back(segment);
      std::rotate(occupied.begin() + at, occupied.end() - 1, occupied.end());
   }
}

WebId WebBuilder::add(int length)
{
   std::vector<VirtualRegister>& registers = contents_[contents_.add({})].registers;
   registers.reserve(length ? length : registers_per_vec4); // An empty web is about to grow.
   registers.resize(length);
   return f_.webs.add({});
}

void WebBuilder::put(Value value, Location location, std::span<const Segment> segments)
{
   assert(!f_[value].web);
   Contents& contents = contents_[location.web];
   contents.registers.resize(std::max(length(location.web), location.offset + 1));
   contents.members.push_back(value);
   contents.registers[location.offset].occupy(segments);
   f_[value].web = location.web;
   f_[value].offset = location.offset;
}

/// Whether `a` survives when the two merge, and takes over the members of `b`.
bool WebBuilder::absorbs(WebId a, WebId b) const
{
   return is_fixed(a) ||
          (!is_fixed(b) && contents_[a].members.size() > contents_[b].members.size());
}

/// Whether `large` could still be allocated if it held `small` at offset `shift`.
bool WebBuilder::may_extend(WebId large, WebId small, int shift) const
{
   const int begin = std::min(shift, 0);
   const int end = std::max(length(large), shift + length(small));
   if (!is_fixed(large))
      return end - begin <= std::max({max_merged_length, length(large), length(small)});
   return begin == 0 && end <= length(large) + max_growth_of_fixed_web &&
          end <= f_.webs[small].last_base;
}

bool WebBuilder::can_merge(Location a, Location b, AsyncReads async_reads) const
{
   if (a.web == b.web)
      return a == b;
   if (absorbs(b.web, a.web))
      std::swap(a, b);
   const int shift = a.offset - b.offset;
   if (!may_extend(a.web, b.web, shift))
      return false;

   for (int i = std::max(-shift, 0); i < std::min(length(b.web), length(a.web) - shift); ++i) {
      const VirtualRegister& own = (*this)[{b.web, i}];
      const VirtualRegister& other = (*this)[{a.web, i + shift}];
      if (own.occupied.empty() || other.occupied.empty())
         continue;
      if ((async_reads == AsyncReads::Avoid &&
           (own.read_asynchronously || other.read_asynchronously)) ||
          !other.is_free(own.occupied))
         return false;
   }
   return true;
}

void WebBuilder::grow_at_front(WebId web, int registers)
{
   assert(!is_fixed(web));
   Contents& contents = contents_[web];
   contents.registers.insert(contents.registers.begin(), registers, {});
   for (const Value member : contents.members)
      f_[member].offset += registers;
   f_.webs[web].last_base = static_cast<int16_t>(f_.webs[web].last_base - registers);
}

void WebBuilder::merge(Location a, Location b)
{
   if (a == b)
      return;
   if (absorbs(b.web, a.web))
      std::swap(a, b);
   if (b.offset > a.offset)
      grow_at_front(a.web, b.offset - a.offset);
   const int shift = std::max(a.offset - b.offset, 0);

   Contents& large = contents_[a.web];
   large.registers.resize(std::max(length(a.web), shift + length(b.web)));
   const Contents small = std::exchange(contents_[b.web], {});
   for (size_t i = 0; i < small.registers.size(); ++i) {
      large.registers[i + shift].read_asynchronously |= small.registers[i].read_asynchronously;
      large.registers[i + shift].occupy(small.registers[i].occupied);
   }
   for (const Value member : small.members) {
      large.members.push_back(member);
      f_[member].web = a.web;
      f_[member].offset += shift;
   }
   int16_t& last_base = f_.webs[a.web].last_base;
   last_base = std::min(last_base, static_cast<int16_t>(f_.webs[b.web].last_base - shift));
}

} // namespace halfpipe::adreno
