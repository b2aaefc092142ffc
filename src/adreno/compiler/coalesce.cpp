// Coalescing: decides which values share a register or lie side by side, and adds the moves that
// remain. It runs before scheduling, so the scheduler sees every move and the allocator adds none.
//
// Two things constrain registers. The values of a vector need consecutive registers, and a phi
// needs the same register as its sources. The pass meets each constraint by putting the values into
// one web (webs.h). If a value cannot join the web, a copy of it does.
//
// Here v and w are live together, so only one can have the register after u. The second sample
// gets a copy of u:
//
//    a = sam (u v)                 a  = sam (u v)          web 0:  u   v
//    b = sam (u w)        ->       u' = mov u              web 1:  u'  w
//                                  b  = sam (u' w)
//
// In this loop i is still live when its next value j is defined, so they cannot share a register:
//
//    i = phi(0, j)                 i  = phi(0, j')         web 0:  i, j'
//    j = add i 1          ->       j  = add i 1
//    stg i                         stg i
//                                  j' = mov j
//
// On the 7xx a sample can do without such a copy, and read the value through an alias (aliases.h).
//
// The pass is greedy, and never undoes a merge. It takes the vectors first, in program order, and
// then the phis.
//
// Afterwards every vector lies in order in one web, but for its aliases, and every phi shares a
// virtual register with its sources. Values that share one are never live at the same time. This is
// conventional SSA (Sreedhar et al., SAS 1999), and the dependence graph preserves it through
// scheduling.

#include "adreno/compiler/aliases.h"
#include "adreno/compiler/delays.h"
#include "adreno/compiler/parallel_copy.h"
#include "adreno/compiler/passes.h"
#include "adreno/compiler/webs.h"
#include "util/bit_set.h"

#include <algorithm>
#include <cassert>
#include <ranges>

namespace halfpipe::adreno {
namespace {

using AsyncReads = WebBuilder::AsyncReads;

/// A prefetch cannot start above r15.w (docs/adreno/interface.md section 5).
constexpr int16_t last_prefetch_register = 63;
/// With fewer, accumulators cannot crowd the registers, and are better left free to move.
constexpr size_t many_phis = 32;

class Coalescer {
public:
   Coalescer(Function& function, const Liveness& liveness, const isa::GpuInfo& gpu)
      : f_(function), gpu_(gpu), ranges_(function, liveness), webs_(function)
   {
   }

   void run();

private:
   /// A move that is not in its block's list yet.
   struct PendingCopy {
      uint32_t point; ///< The program point just before the instruction that uses it.
      InstrId instr;
   };

   Location location_of(Value value) const { return webs_.location_of(value); }
   void put_in_order(std::span<const Value> values, Location first);
   Location ensure_web(Value value);

   void add_defined_vectors();
   void coalesce_sources(BlockId block);
   void coalesce_outputs(uint32_t point);
   bool can_hold_vector(std::span<const Value> vector, Location first, uint32_t point) const;
   unsigned coalesce_vector(Vector& vector, BlockId block, uint32_t point, bool read_asynchronously,
                            unsigned may_alias = 0);
   void copy_tied_source(Vector& vector, Location first, BlockId block, uint32_t point);
   Value copy(Value source, BlockId block);
   void replace_with_copy(Value& value, Location location, BlockId block, uint32_t point);
   void insert_copies(BlockId block);
   void merge_phis(BlockId block);
   void copy_phi_sources(BlockId block);
   void merge_accumulators();

   Function& f_;
   const isa::GpuInfo& gpu_;
   LiveRanges ranges_;
   WebBuilder webs_;
   std::vector<PendingCopy> copies_;
   bool rematerialized_ = false;
};

void Coalescer::put_in_order(std::span<const Value> values, Location first)
{
   for (int i = 0; i < std::ssize(values); ++i) {
      if (values[i])
         webs_.put(values[i], {first.web, first.offset + i}, ranges_[values[i]]);
   }
}

Location Coalescer::ensure_web(Value value)
{
   if (!f_[value].web)
      webs_.put(value, {webs_.add(1), 0}, ranges_[value]);
   return location_of(value);
}

/// Gives a web to each vector that an input or an instruction defines. All inputs with fixed
/// registers go into one web at r0.x, so that a merge with one of them also sees its neighbours.
void Coalescer::add_defined_vectors()
{
   WebId fixed;
   for (const ShaderInput& input : f_.inputs) {
      if (input.fixed_base != Web::anywhere) {
         if (!fixed)
            f_.webs[fixed = webs_.add(0)].fixed_base = 0;
         put_in_order(input.values, {fixed, input.fixed_base});
      } else if (input.values.size() > 1 || input.kind == ShaderInput::Kind::Prefetch) {
         const WebId web = webs_.add(0);
         put_in_order(input.values, {web, 0});
         if (input.kind == ShaderInput::Kind::Prefetch)
            f_.webs[web].last_base = last_prefetch_register;
      }
   }
   for (const Block& block : f_.blocks) {
      for (const InstrId id : block.instrs) {
         if (f_[id].num_defs > 1)
            put_in_order(f_.defs(f_[id]), {webs_.add(0), 0});
      }
   }
}

/// Whether the vector could start at `first`. Each virtual register must either hold the right
/// value already, or be free to take a copy of it at `point` without waiting.
bool Coalescer::can_hold_vector(std::span<const Value> vector, Location first, uint32_t point) const
{
   for (int i = 0; i < std::ssize(vector); ++i) {
      const int offset = first.offset + i;
      if (!vector[i] || offset < 0 || offset >= webs_.length(first.web) ||
          location_of(vector[i]) == Location{first.web, offset})
         continue;
      const WebBuilder::VirtualRegister& reg = webs_[{first.web, offset}];
      if (reg.read_asynchronously || !reg.is_free(std::array{Segment{point, point + 1}}))
         return false;
   }
   return true;
}

/// Makes a vector that is used after `point` lie in order in one web. It starts a new web, merges
/// into it the web of each component where that is possible, and copies the other components. Those
/// with a bit in `may_alias` stay where they are instead, and the result has their bits.
unsigned Coalescer::coalesce_vector(Vector& vector, BlockId block, uint32_t point,
                                    bool read_asynchronously, unsigned may_alias)
{
   // Where the vector would start if component `i` stayed where it is.
   const auto start_for = [&](uint32_t i) {
      return Location{f_[vector[i]].web, f_[vector[i]].offset - static_cast<int>(i)};
   };
   // How many components would then be in the right register already.
   const auto num_in_place = [&](uint32_t i) {
      int count = 0;
      for (uint32_t other = 0; other < vector.size(); ++other)
         count += vector[other] && f_[vector[i]].web && start_for(other) == start_for(i);
      return count;
   };
   SmallVector<uint32_t, 10> components;
   for (uint32_t i = 0; i < vector.size(); ++i) {
      if (vector[i])
         components.push_back(i);
   }
   const auto mark_reads = [&] {
      for (const uint32_t i : components) {
         if (f_[vector[i]].web)
            webs_[location_of(vector[i])].read_asynchronously |= read_asynchronously;
      }
   };
   if (components.empty() || (num_in_place(components[0]) == int(components.size()) &&
                              start_for(components[0]).offset >= 0)) {
      mark_reads();
      return 0;
   }

   // A merge may move the new web into another. This value is never live, and marks where it went.
   const Value marker = f_.add_value(f_[vector[components[0]]].reg_class);
   webs_.put(marker, {webs_.add(static_cast<int>(vector.size())), 0}, {});
   const auto wanted = [&](uint32_t i) {
      return Location{f_[marker].web, f_[marker].offset + static_cast<int>(i)};
   };
   std::ranges::stable_sort(components, std::greater(), num_in_place);
   for (const uint32_t i : components) {
      if (!f_[vector[i]].web) {
         if (webs_[wanted(i)].is_free(ranges_[vector[i]]))
            webs_.put(vector[i], wanted(i), ranges_[vector[i]]);
      } else if (can_hold_vector(vector, start_for(i), point) &&
                 webs_.can_merge(wanted(i), location_of(vector[i]), AsyncReads::Avoid)) {
         webs_.merge(wanted(i), location_of(vector[i]));
      }
   }
   unsigned aliased = 0;
   for (const uint32_t i : components) {
      if (location_of(vector[i]) == wanted(i))
         continue;
      if (may_alias >> i & 1)
         aliased |= 1U << i;
      else
         replace_with_copy(vector[i], wanted(i), block, point);
   }
   mark_reads();
   return aliased;
}

/// A *tied* source lies in the registers of the results, which overwrite it. So it gets a copy.
void Coalescer::copy_tied_source(Vector& vector, Location first, BlockId block, uint32_t point)
{
   for (int i = 0; i < std::ssize(vector); ++i) {
      if (vector[i])
         replace_with_copy(vector[i], {first.web, first.offset + i}, block, point);
   }
}

/// A constant is rematerialized instead. That costs as much as a move, and depends on nothing.
Value Coalescer::copy(Value source, BlockId block)
{
   const Value result = f_.add_value(f_[source].reg_class);
   const InstrId def = f_[source].def;
   if (f_.is_rematerializable(source)) {
      f_.clone(def, result, block);
      rematerialized_ = true;
   } else {
      f_.add_move(result, source, block, def ? f_[def].line : 0);
   }
   return result;
}

/// The copy occupies `location` only at `point`.
void Coalescer::replace_with_copy(Value& value, Location location, BlockId block, uint32_t point)
{
   value = copy(value, block);
   copies_.push_back({point, f_[value].def});
   webs_.put(value, location, std::array{Segment{point, point + 1}});
}

void Coalescer::coalesce_sources(BlockId block)
{
   uint32_t point = ranges_.start(block);
   const bool has_aliases = allows_aliases(f_, block, gpu_);
   for (const InstrId id : f_[block].instrs) {
      const unsigned may_alias = has_aliases ? aliasable_uses(f_, f_[id]) : 0;
      for (unsigned source = 0; source < Instr::max_sources; ++source) {
         const bool tied = source == 1 && f_[id].is_tied();
         if ((f_[id].source_length[source] < 2 && !tied) || f_[id].macro == Macro::ArrayEnd)
            continue;
         Vector vector(f_.source(f_[id], source));
         const unsigned start = Function::source_start(f_[id], source);
         if (tied) {
            copy_tied_source(vector, ensure_web(f_.defs(f_[id])[0]), block, point);
         } else {
            const unsigned aliased = coalesce_vector(
               vector, block, point, reads_asynchronously(f_[id].info()), may_alias >> start);
            f_[id].aliased |= aliased << start;
         }
         std::ranges::copy(vector, f_.uses(f_[id]).begin() + start);
      }
      ++point;
   }
   if (block == f_.last_block())
      coalesce_outputs(point);
   insert_copies(block);
}

/// When one colour goes to several attachments in a row, they all read the same registers.
void Coalescer::coalesce_outputs(uint32_t point)
{
   Vector previous;
   const Vector* coalesced = nullptr;
   for (ShaderOutput& output : f_.outputs) {
      if (coalesced && std::ranges::equal(output.values, previous)) {
         output.values = *coalesced;
      } else if (output.values.size() > 1) {
         previous = output.values;
         coalesce_vector(output.values, f_.last_block(), point, false);
         coalesced = &output.values;
      }
   }
}

void Coalescer::insert_copies(BlockId block)
{
   if (copies_.empty())
      return;
   const std::vector<InstrId> old = std::exchange(f_[block].instrs, {});
   auto next = old.begin();
   for (const auto [point, instr] : copies_) {
      const auto until = old.begin() + (point - ranges_.start(block));
      f_[block].instrs.insert(f_[block].instrs.end(), std::exchange(next, until), until);
      f_[block].instrs.push_back(instr);
   }
   f_[block].instrs.insert(f_[block].instrs.end(), next, old.end());
   copies_.clear();
}

void Coalescer::merge_phis(BlockId block)
{
   for (const Phi& phi : f_[block].phis) {
      // A loop's back edge is its last. That source goes first, as its move would run most often.
      for (uint32_t edge = phi.sources.size(); edge--;) {
         const Location own = ensure_web(phi.def);
         const Value source = phi.sources[edge];
         if (source && webs_.can_merge(own, ensure_web(source), AsyncReads::Ignore))
            webs_.merge(own, location_of(source));
      }
   }
}

/// Appends to the block a move for each phi source that could not be merged with its phi.
void Coalescer::copy_phi_sources(BlockId block)
{
   assert(f_[block].successors.size() == 1 && "an edge to a phi is never critical");
   const unsigned edge = f_.edge_index(block);
   const auto number = [](Location at) { return uint64_t{at.web.index} << 8 | at.offset; };
   std::vector<Phi*> phis;
   std::vector<ParallelCopy> copies;
   for (Phi& phi : f_[f_[block].successors[0]].phis) {
      if (phi.sources[edge] && location_of(phi.sources[edge]) != location_of(phi.def)) {
         phis.push_back(&phi);
         copies.push_back({number(location_of(phi.def)), number(location_of(phi.sources[edge]))});
      }
   }
   for (const CopyStep step : sequence_copies(copies)) {
      Value& source = phis[step.copy]->sources[edge];
      source = copy(source, block);
      f_[block].instrs.push_back(f_[source].def);
      if (!step.to_temporary)
         webs_.put(source, location_of(phis[step.copy]->def), {});
   }
}

/// For each value with a single use, the result of that use if it is arithmetic.
IdVector<Value, Value> find_successors(const Function& function)
{
   IdVector<Value, Value> successors(function.values.size());
   BitSet used(function.values.size());
   for (const Block& block : function.blocks) {
      if (!block.loop_depth)
         continue;
      for (const InstrId id : block.instrs) {
         const Instr& instr = function[id];
         const bool is_step = is_alu(instr.info()) && instr.num_defs == 1;
         for (const Value value : function.uses(instr)) {
            if (value)
               successors[value] =
                  used.insert(value.index) && is_step ? function.defs(instr)[0] : Value();
         }
      }
   }
   return successors;
}

/// An *accumulator* leaves its phi's web for a chain of values, each used only by the next, and
/// then comes back. The whole chain joins the web. That constrains no order, and it keeps other
/// values from taking the register in between, after which the chain would need a second one.
void Coalescer::merge_accumulators()
{
   const IdVector<Value, Value> successors = find_successors(f_);
   // The first value in a web that each chain reaches.
   IdVector<Value, Value> ends(f_.values.size());
   const auto end_after = [&](Value value) {
      const Value next = successors[value];
      return !next || f_[next].web ? next : ends[next];
   };
   for (const Block& block : f_.blocks | std::views::reverse) {
      for (const InstrId id : block.instrs | std::views::reverse) {
         if (f_[id].num_defs == 1 && f_.defs(f_[id])[0])
            ends[f_.defs(f_[id])[0]] = end_after(f_.defs(f_[id])[0]);
      }
      for (const Phi& phi : block.phis) {
         const Location own = location_of(phi.def);
         const Value end = end_after(phi.def);
         if (!end || location_of(end) != own)
            continue;
         for (Value value = successors[phi.def]; !f_[value].web; value = successors[value]) {
            if (f_[value].reg_class == f_[phi.def].reg_class && webs_[own].is_free(ranges_[value]))
               webs_.put(value, own, ranges_[value]);
         }
      }
   }
}

void Coalescer::run()
{
   add_defined_vectors();
   std::vector<BlockId> joins;
   for (const BlockId block : f_.blocks.keys()) {
      coalesce_sources(block);
      if (!f_[block].phis.empty())
         joins.push_back(block);
   }
   // One merge can rule out another, so the phis of inner loops choose first.
   std::ranges::stable_sort(joins, std::greater(), [&](BlockId b) { return f_[b].loop_depth; });
   for (const BlockId block : joins)
      merge_phis(block);
   if (f_.loops &&
       std::ranges::any_of(joins, [&](BlockId b) { return f_[b].phis.size() >= many_phis; }))
      merge_accumulators();
   for (const BlockId block : joins) {
      for (const BlockId predecessor : f_[block].predecessors)
         copy_phi_sources(predecessor);
   }
   for (const WebId web : f_.webs.keys())
      f_.webs[web].length = webs_.length(web);
   if (rematerialized_)
      remove_dead_code(f_);
}

} // namespace

void coalesce(Function& function, const Liveness& liveness, const isa::GpuInfo& gpu)
{
   Coalescer(function, liveness, gpu).run();
}

} // namespace halfpipe::adreno
