// Runs need consecutive registers, and a phi needs one register for itself and its sources. This
// pass settles both before scheduling, so the scheduler sees every move that there will be and the
// allocator adds none. The result is conventional SSA (Sreedhar et al., SAS 1999).
//
// A web is a group in the making: a row of cells, each a future register with the gaps in which it
// is taken. Two webs merge if the cells that would coincide are never taken at once.

#include "adreno/compiler/delays.h"
#include "adreno/compiler/liveness.h"
#include "adreno/compiler/passes.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

/// A longer group would save a move, but is hard to find room for.
constexpr int longest_merged_group = 8;

struct Cell {
   SmallVector<Segment, 3> taken; ///< In rising order.
   bool read_late = false;        ///< Writing it again would have to wait for a sample or a store.

   const Segment* first_ending_after(uint32_t gap) const
   {
      return std::ranges::upper_bound(taken, gap, {}, &Segment::end);
   }
   bool is_free(Segment segment) const
   {
      const Segment* next = first_ending_after(segment.begin);
      return next == taken.end() || next->begin >= segment.end;
   }
   void take(Segment segment)
   {
      const size_t at = first_ending_after(segment.begin) - taken.begin();
      taken.push_back(segment);
      std::rotate(taken.begin() + at, taken.end() - 1, taken.end());
   }
};

struct Web {
   std::vector<Cell> cells;
   SmallVector<Value, 6> members;

   int length() const { return static_cast<int>(cells.size()); }
};

struct Place {
   GroupId group;
   int offset = 0;

   friend bool operator==(Place, Place) = default;
};

class Coalescer {
public:
   Coalescer(Function& function, const Liveness& liveness)
      : f_(function), ranges_(function, liveness)
   {
   }

   void run();

private:
   struct Copy {
      uint32_t gap; ///< The one before the instruction that wants it.
      InstrId instr;
   };

   Place place_of(Value value) const { return {f_[value].group, f_[value].offset}; }
   bool is_fixed(GroupId group) const { return f_.groups[group].fixed_base != Group::anywhere; }
   /// Which of two webs stays where it is when they merge.
   bool absorbs(GroupId a, GroupId b) const
   {
      return is_fixed(a) || (!is_fixed(b) && webs_[a].members.size() > webs_[b].members.size());
   }
   GroupId add_group(int length);
   void put(Value value, Place place, std::span<const Segment> segments);
   void group_together(std::span<const Value> values, Place first);
   Place ensure_place(Value value);
   bool can_merge(Place a, Place b, bool avoid_late_reads) const;
   void merge(Place a, Place b);

   void group_definitions();
   void bind_runs(BlockId block);
   void bind_results(uint32_t gap);
   bool leaves_room(std::span<const Value> run, Place first, uint32_t gap) const;
   void bind(Run& run, BlockId block, uint32_t gap, bool read_late);
   void bind_tied(Run& run, Place first, BlockId block, uint32_t gap);
   Value copy(Value source, BlockId block);
   void insert_copies(BlockId block);
   void merge_phis(BlockId block);
   void copy_phi_sources(BlockId block);

   Function& f_;
   LiveRanges ranges_;
   IdVector<GroupId, Web> webs_;
   std::vector<Copy> copies_;
   bool cloned_ = false;
};

GroupId Coalescer::add_group(int length)
{
   webs_.add({.cells = std::vector<Cell>(length)});
   return f_.groups.add({});
}

void Coalescer::put(Value value, Place place, std::span<const Segment> segments)
{
   Web& web = webs_[place.group];
   web.cells.resize(std::max(web.length(), place.offset + 1));
   web.members.push_back(value);
   for (const Segment segment : segments)
      web.cells[place.offset].take(segment);
   f_[value].group = place.group;
   f_[value].offset = place.offset;
}

void Coalescer::group_together(std::span<const Value> values, Place first)
{
   for (int i = 0; i < std::ssize(values); ++i) {
      if (values[i])
         put(values[i], {first.group, first.offset + i}, ranges_[values[i]]);
   }
}

Place Coalescer::ensure_place(Value value)
{
   if (!f_[value].group)
      put(value, {add_group(1), 0}, ranges_[value]);
   return place_of(value);
}

bool Coalescer::can_merge(Place a, Place b, bool avoid_late_reads) const
{
   if (a.group == b.group)
      return a == b;
   if (absorbs(b.group, a.group))
      std::swap(a, b);
   const Web& large = webs_[a.group];
   const Web& small = webs_[b.group];
   const int shift = a.offset - b.offset;
   const int begin = std::min(shift, 0);
   const int end = std::max(large.length(), shift + small.length());
   if (is_fixed(a.group)
          ? begin < 0 || end > large.length() + 3 || f_.groups[b.group].last_base < end
          : end - begin > std::max({longest_merged_group, large.length(), small.length()}))
      return false;

   for (int i = std::max(-shift, 0); i < std::min(small.length(), large.length() - shift); ++i) {
      const Cell& own = small.cells[i];
      const Cell& other = large.cells[i + shift];
      if (own.taken.empty() || other.taken.empty())
         continue;
      if ((avoid_late_reads && (own.read_late || other.read_late)) ||
          !std::ranges::all_of(own.taken, [&](Segment segment) { return other.is_free(segment); }))
         return false;
   }
   return true;
}

void Coalescer::merge(Place a, Place b)
{
   if (a == b)
      return;
   if (absorbs(b.group, a.group))
      std::swap(a, b);
   Web& large = webs_[a.group];
   const Web small = std::exchange(webs_[b.group], {});
   Group& group = f_.groups[a.group];
   if (const int room = b.offset - a.offset; room > 0) {
      large.cells.insert(large.cells.begin(), room, {});
      for (const Value member : large.members)
         f_[member].offset += room;
      group.last_base = static_cast<int16_t>(group.last_base - room);
      a.offset += room;
   }

   const int shift = a.offset - b.offset;
   large.cells.resize(std::max(large.length(), shift + small.length()));
   for (int i = 0; i < small.length(); ++i) {
      large.cells[i + shift].read_late |= small.cells[i].read_late;
      for (const Segment segment : small.cells[i].taken)
         large.cells[i + shift].take(segment);
   }
   for (const Value member : small.members) {
      large.members.push_back(member);
      f_[member].group = a.group;
      f_[member].offset += shift;
   }
   group.last_base =
      std::min(group.last_base, static_cast<int16_t>(f_.groups[b.group].last_base - shift));
}

/// All inputs with fixed registers form one group at r0.x, so that merges see their conflicts.
void Coalescer::group_definitions()
{
   constexpr int16_t last_prefetch_register = 63;
   GroupId fixed;
   for (const Input& input : f_.inputs) {
      if (input.fixed_base != Group::anywhere) {
         if (!fixed)
            f_.groups[fixed = add_group(0)].fixed_base = 0;
         group_together(input.values, {fixed, input.fixed_base});
      } else if (input.values.size() > 1 || input.kind == Input::Kind::Prefetch) {
         const GroupId group = add_group(0);
         group_together(input.values, {group, 0});
         if (input.kind == Input::Kind::Prefetch)
            f_.groups[group].last_base = last_prefetch_register;
      }
   }
   for (const Block& block : f_.blocks) {
      for (const InstrId id : block.instrs) {
         if (f_[id].num_defs > 1)
            group_together(f_.defs(f_[id]), {add_group(0), 0});
      }
   }
}

/// Whether the run could start at `first`: each of its cells holds the right value already, or has
/// room for a copy in `gap`.
bool Coalescer::leaves_room(std::span<const Value> run, Place first, uint32_t gap) const
{
   const Web& web = webs_[first.group];
   for (int i = 0; i < std::ssize(run); ++i) {
      const int offset = first.offset + i;
      if (!run[i] || offset < 0 || offset >= web.length() ||
          place_of(run[i]) == Place{first.group, offset})
         continue;
      if (web.cells[offset].read_late || !web.cells[offset].is_free({gap, gap + 1}))
         return false;
   }
   return true;
}

void Coalescer::bind(Run& run, BlockId block, uint32_t gap, bool read_late)
{
   const auto start_for = [&](uint32_t i) {
      return Place{f_[run[i]].group, f_[run[i]].offset - static_cast<int>(i)};
   };
   const auto agree = [&](uint32_t i) {
      int count = 0;
      for (uint32_t other = 0; other < run.size(); ++other)
         count += run[other] && f_[run[i]].group && start_for(other) == start_for(i);
      return count;
   };
   SmallVector<uint32_t, 10> order;
   for (uint32_t i = 0; i < run.size(); ++i) {
      if (run[i])
         order.push_back(i);
   }
   const auto mark_late_reads = [&] {
      for (const uint32_t i : order)
         webs_[f_[run[i]].group].cells[f_[run[i]].offset].read_late |= read_late;
   };
   if (order.empty() || (agree(order[0]) == int(order.size()) && start_for(order[0]).offset >= 0))
      return mark_late_reads();

   // The run's own web is followed through the merges by a member that takes no register.
   const Value marker = f_.add_value(f_[run[order[0]]].file);
   put(marker, {add_group(static_cast<int>(run.size())), 0}, {});
   const auto wanted = [&](uint32_t i) {
      return Place{f_[marker].group, f_[marker].offset + static_cast<int>(i)};
   };
   std::ranges::stable_sort(order, std::greater(), agree);
   for (const uint32_t i : order) {
      if (!f_[run[i]].group) {
         const Cell& cell = webs_[wanted(i).group].cells[wanted(i).offset];
         if (std::ranges::all_of(ranges_[run[i]], [&](Segment s) { return cell.is_free(s); }))
            put(run[i], wanted(i), ranges_[run[i]]);
      } else if (leaves_room(run, start_for(i), gap) &&
                 can_merge(wanted(i), place_of(run[i]), true)) {
         merge(wanted(i), place_of(run[i]));
      }
   }
   for (const uint32_t i : order) {
      if (place_of(run[i]) != wanted(i)) {
         run[i] = copy(run[i], block);
         copies_.push_back({gap, f_[run[i]].def});
         put(run[i], wanted(i), std::array{Segment{gap, gap + 1}});
      }
   }
   mark_late_reads();
}

/// The instruction overwrites these operands, so they are always copies.
void Coalescer::bind_tied(Run& run, Place first, BlockId block, uint32_t gap)
{
   for (int i = 0; i < std::ssize(run); ++i) {
      if (!run[i])
         continue;
      run[i] = copy(run[i], block);
      copies_.push_back({gap, f_[run[i]].def});
      put(run[i], {first.group, first.offset + i}, std::array{Segment{gap, gap + 1}});
   }
}

/// Making a constant again costs as much as a move, and waits for nothing.
Value Coalescer::copy(Value source, BlockId block)
{
   const Value result = f_.add_value(f_[source].file);
   const InstrId def = f_[source].def;
   if (f_.is_rematerializable(source)) {
      f_.clone(def, result, block);
      cloned_ = true;
   } else {
      f_.add_move(result, source, block, def ? f_[def].line : 0);
   }
   return result;
}

void Coalescer::bind_runs(BlockId block)
{
   uint32_t gap = ranges_.start(block);
   for (const InstrId id : f_[block].instrs) {
      for (unsigned source = 0; source < Instr::max_runs; ++source) {
         const bool tied = source == 1 && f_[id].is_tied();
         if ((f_[id].run_length[source] < 2 && !tied) || f_[id].macro == Macro::ArrayEnd)
            continue;
         Run run(f_.run(f_[id], source));
         if (tied)
            bind_tied(run, ensure_place(f_.defs(f_[id])[0]), block, gap);
         else
            bind(run, block, gap, reads_late(f_[id].info()));
         std::ranges::copy(run, f_.uses(f_[id]).begin() + Function::run_start(f_[id], source));
      }
      ++gap;
   }
   if (block == f_.last_block())
      bind_results(gap);
   insert_copies(block);
}

/// A colour that goes to several attachments is read from the same registers by all.
void Coalescer::bind_results(uint32_t gap)
{
   Run previous;
   const Run* bound = nullptr;
   for (Result& result : f_.results) {
      if (bound && std::ranges::equal(result.values, previous)) {
         result.values = *bound;
      } else if (result.values.size() > 1) {
         previous = result.values;
         bind(result.values, f_.last_block(), gap, false);
         bound = &result.values;
      }
   }
}

void Coalescer::insert_copies(BlockId block)
{
   if (copies_.empty())
      return;
   const std::vector<InstrId> old = std::exchange(f_[block].instrs, {});
   auto next = old.begin();
   for (const auto [gap, instr] : copies_) {
      const auto until = old.begin() + (gap - ranges_.start(block));
      f_[block].instrs.insert(f_[block].instrs.end(), std::exchange(next, until), until);
      f_[block].instrs.push_back(instr);
   }
   f_[block].instrs.insert(f_[block].instrs.end(), next, old.end());
   copies_.clear();
}

void Coalescer::merge_phis(BlockId block)
{
   for (const Phi& phi : f_[block].phis) {
      // The last source of a loop's phi is the one that comes round every time.
      for (uint32_t edge = phi.sources.size(); edge--;) {
         const Place own = ensure_place(phi.def);
         const Value source = phi.sources[edge];
         if (source && can_merge(own, ensure_place(source), false))
            merge(own, place_of(source));
      }
   }
}

/// The copies on an edge happen at once, so each waits until no other needs what it overwrites.
void Coalescer::copy_phi_sources(BlockId block)
{
   if (f_[block].successors.size() != 1)
      return;
   const unsigned edge = f_.edge_index(block);
   std::vector<Phi*> waiting;
   for (Phi& phi : f_[f_[block].successors[0]].phis) {
      if (phi.sources[edge] && place_of(phi.sources[edge]) != place_of(phi.def))
         waiting.push_back(&phi);
   }
   const auto append_copy = [&](Value source) {
      const Value result = copy(source, block);
      f_[block].instrs.push_back(f_[result].def);
      return result;
   };
   const auto blocker = [&](const Phi* phi) {
      return std::ranges::find(waiting, place_of(phi->def),
                               [&](const Phi* other) { return place_of(other->sources[edge]); });
   };

   while (!waiting.empty()) {
      const auto next = std::ranges::find_if(
         waiting, [&](const Phi* phi) { return blocker(phi) == waiting.end(); });
      if (next == waiting.end()) {
         Value& in_cycle = (*blocker(waiting[0]))->sources[edge];
         in_cycle = append_copy(in_cycle);
         continue;
      }
      Value& source = (*next)->sources[edge];
      source = append_copy(source);
      put(source, place_of((*next)->def), {});
      waiting.erase(next);
   }
}

void Coalescer::run()
{
   webs_.reserve(f_.instrs.size() / 4);
   group_definitions();
   std::vector<BlockId> joins;
   for (const BlockId block : f_.blocks.keys()) {
      bind_runs(block);
      if (!f_[block].phis.empty())
         joins.push_back(block);
   }
   std::ranges::stable_sort(joins, std::greater(), [&](BlockId b) { return f_[b].loop_depth; });
   for (const BlockId block : joins)
      merge_phis(block);
   for (const BlockId block : joins) {
      for (const BlockId predecessor : f_[block].predecessors)
         copy_phi_sources(predecessor);
   }
   for (const GroupId group : f_.groups.keys())
      f_.groups[group].length = webs_[group].length();
   if (cloned_)
      remove_dead_code(f_);
}

} // namespace

void coalesce(Function& function, const Liveness& liveness)
{
   Coalescer(function, liveness).run();
}

} // namespace halfpipe::adreno
