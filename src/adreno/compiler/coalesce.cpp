// Runs need consecutive registers, and a phi needs one register for itself and its sources. This
// pass settles both before scheduling, so the scheduler sees every move that there will be and the
// allocator adds none. The result is conventional SSA (Sreedhar et al., SAS 1999).

#include "adreno/compiler/delays.h"
#include "adreno/compiler/parallel_copy.h"
#include "adreno/compiler/passes.h"
#include "adreno/compiler/webs.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using LateReads = Webs::LateReads;

class Coalescer {
public:
   Coalescer(Function& function, const Liveness& liveness)
      : f_(function), ranges_(function, liveness), webs_(function)
   {
   }

   void run();

private:
   struct Copy {
      uint32_t gap; ///< The one before the instruction that wants it.
      InstrId instr;
   };

   Place place_of(Value value) const { return webs_.place_of(value); }
   void group_together(std::span<const Value> values, Place first);
   Place ensure_place(Value value);

   void group_definitions();
   void bind_runs(BlockId block);
   void bind_results(uint32_t gap);
   bool leaves_room(std::span<const Value> run, Place first, uint32_t gap) const;
   void bind(Run& run, BlockId block, uint32_t gap, bool read_late);
   void bind_tied(Run& run, Place first, BlockId block, uint32_t gap);
   Value copy(Value source, BlockId block);
   void copy_into(Value& value, Place place, BlockId block, uint32_t gap);
   void insert_copies(BlockId block);
   void merge_phis(BlockId block);
   void copy_phi_sources(BlockId block);

   Function& f_;
   LiveRanges ranges_;
   Webs webs_;
   std::vector<Copy> copies_;
   bool cloned_ = false;
};

void Coalescer::group_together(std::span<const Value> values, Place first)
{
   for (int i = 0; i < std::ssize(values); ++i) {
      if (values[i])
         webs_.put(values[i], {first.group, first.offset + i}, ranges_[values[i]]);
   }
}

Place Coalescer::ensure_place(Value value)
{
   if (!f_[value].group)
      webs_.put(value, {webs_.add(1), 0}, ranges_[value]);
   return place_of(value);
}

/// All inputs with fixed registers form one group at r0.x, so that merges see their conflicts.
void Coalescer::group_definitions()
{
   constexpr int16_t last_prefetch_register = 63;
   GroupId fixed;
   for (const Input& input : f_.inputs) {
      if (input.fixed_base != Group::anywhere) {
         if (!fixed)
            f_.groups[fixed = webs_.add(0)].fixed_base = 0;
         group_together(input.values, {fixed, input.fixed_base});
      } else if (input.values.size() > 1 || input.kind == Input::Kind::Prefetch) {
         const GroupId group = webs_.add(0);
         group_together(input.values, {group, 0});
         if (input.kind == Input::Kind::Prefetch)
            f_.groups[group].last_base = last_prefetch_register;
      }
   }
   for (const Block& block : f_.blocks) {
      for (const InstrId id : block.instrs) {
         if (f_[id].num_defs > 1)
            group_together(f_.defs(f_[id]), {webs_.add(0), 0});
      }
   }
}

/// Whether the run could start at `first`: each of its cells holds the right value already, or has
/// room for a copy in `gap`.
bool Coalescer::leaves_room(std::span<const Value> run, Place first, uint32_t gap) const
{
   for (int i = 0; i < std::ssize(run); ++i) {
      const int offset = first.offset + i;
      if (!run[i] || offset < 0 || offset >= webs_.length(first.group) ||
          place_of(run[i]) == Place{first.group, offset})
         continue;
      const Webs::Cell& cell = webs_[{first.group, offset}];
      if (cell.read_late || !cell.is_free(std::array{Segment{gap, gap + 1}}))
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
         webs_[place_of(run[i])].read_late |= read_late;
   };
   if (order.empty() || (agree(order[0]) == int(order.size()) && start_for(order[0]).offset >= 0))
      return mark_late_reads();

   // The run's own web is followed through the merges by a member that takes no register.
   const Value marker = f_.add_value(f_[run[order[0]]].file);
   webs_.put(marker, {webs_.add(static_cast<int>(run.size())), 0}, {});
   const auto wanted = [&](uint32_t i) {
      return Place{f_[marker].group, f_[marker].offset + static_cast<int>(i)};
   };
   std::ranges::stable_sort(order, std::greater(), agree);
   for (const uint32_t i : order) {
      if (!f_[run[i]].group) {
         if (webs_[wanted(i)].is_free(ranges_[run[i]]))
            webs_.put(run[i], wanted(i), ranges_[run[i]]);
      } else if (leaves_room(run, start_for(i), gap) &&
                 webs_.can_merge(wanted(i), place_of(run[i]), LateReads::Avoid)) {
         webs_.merge(wanted(i), place_of(run[i]));
      }
   }
   for (const uint32_t i : order) {
      if (place_of(run[i]) != wanted(i))
         copy_into(run[i], wanted(i), block, gap);
   }
   mark_late_reads();
}

/// The instruction overwrites these operands, so they are always copies.
void Coalescer::bind_tied(Run& run, Place first, BlockId block, uint32_t gap)
{
   for (int i = 0; i < std::ssize(run); ++i) {
      if (run[i])
         copy_into(run[i], {first.group, first.offset + i}, block, gap);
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

/// Replaces `value` by a copy that holds `place` only in `gap`.
void Coalescer::copy_into(Value& value, Place place, BlockId block, uint32_t gap)
{
   value = copy(value, block);
   copies_.push_back({gap, f_[value].def});
   webs_.put(value, place, std::array{Segment{gap, gap + 1}});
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
         if (source && webs_.can_merge(own, ensure_place(source), LateReads::Ignore))
            webs_.merge(own, place_of(source));
      }
   }
}

void Coalescer::copy_phi_sources(BlockId block)
{
   if (f_[block].successors.size() != 1)
      return;
   const unsigned edge = f_.edge_index(block);
   const auto number = [](Place place) { return uint64_t{place.group.index} << 8 | place.offset; };
   std::vector<Phi*> phis;
   std::vector<ParallelCopy> copies;
   for (Phi& phi : f_[f_[block].successors[0]].phis) {
      if (phi.sources[edge] && place_of(phi.sources[edge]) != place_of(phi.def)) {
         phis.push_back(&phi);
         copies.push_back({number(place_of(phi.def)), number(place_of(phi.sources[edge]))});
      }
   }
   for (const CopyStep step : sequence_copies(copies)) {
      Value& source = phis[step.copy]->sources[edge];
      source = copy(source, block);
      f_[block].instrs.push_back(f_[source].def);
      if (!step.to_temporary)
         webs_.put(source, place_of(phis[step.copy]->def), {});
   }
}

void Coalescer::run()
{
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
      f_.groups[group].length = webs_.length(group);
   if (cloned_)
      remove_dead_code(f_);
}

} // namespace

void coalesce(Function& function, const Liveness& liveness)
{
   Coalescer(function, liveness).run();
}

} // namespace halfpipe::adreno
