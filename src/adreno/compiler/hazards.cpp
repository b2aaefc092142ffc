// Adds the nops and sync flags without which an instruction would read a stale register. The
// hardware has no interlocks, so the code is correct only after this pass.
//
// There are two kinds of *hazard*. An ALU result is ready after a fixed number of *delay slots*,
// which other instructions or nops must fill. Any other result takes an unknown time, and is
// *outstanding* until an instruction waits for it with a *sync flag*, (ss) or (sy). An asynchronous
// read of a source is outstanding too, and overwriting that source needs (ss). The source of a load
// is also free once a (sy) has waited for the load's result.
//
//    add.f r0.x, r1.x, r1.y               add.f r0.x, r1.x, r1.y
//    rcp r0.y, r0.x               ->      (rpt5)nop
//    mul.f r0.z, r0.y, r1.x               rcp r0.y, r0.x
//                                         (ss)mul.f r0.z, r0.y, r1.x
//
// The scalar ALU works in order. Its instructions wait for each other only where they see a
// register at different widths, and every other instruction waits for them with (ss).
//
// This is a forward data-flow analysis. The invariant is that the state at a line includes every
// hazard that is open on any path to it. The pass sweeps the code until no loop header gains one.
// A later sweep visits only the runs of lines, from one target to the next, whose entry has grown.
//
// A flag waits for everything outstanding of its kind, including results that its instruction does
// not need. So where a flag would stall for those, it moves up to a line at which it is free:
//
//    rcp a, x
//    ...                    long enough for a to arrive
//    (ss)rcp b, y           the flag is free here,
//    mul.f c, a, a          but here it would wait for b

#include "adreno/compiler/assembly.h"
#include "adreno/compiler/delays.h"
#include "util/bits.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::adreno {
namespace {

using isa::Wait;

/// Address and predicate registers always count as full.
unsigned units_per_register(RegisterRange range)
{
   return range.half && range.first < isa::reg::end_of_shared ? 1 : 2;
}

/// The half shared registers overlay the full ones from r48.x on.
unsigned first_unit(RegisterRange range)
{
   const bool is_shared_half =
      units_per_register(range) == 1 && range.first >= isa::reg::first_shared;
   return range.first * units_per_register(range) + (is_shared_half ? isa::reg::first_shared : 0);
}

/// Calls `visit(first, count)` with the units of each register in the range.
template <typename Visit>
void for_each_register(RegisterRange range, Visit visit)
{
   const unsigned units = units_per_register(range);
   for (unsigned i = 0; i < range.count; ++i) {
      if (i >= 4 || !(range.skipped >> i & 1))
         visit(first_unit(range) + i * units, units);
   }
}

/// A bit for each unit of the range that lies in a shared register.
uint64_t shared_units(RegisterRange range)
{
   if (range.first < isa::reg::first_shared || range.first >= isa::reg::end_of_shared)
      return 0;
   return bit_mask(range.count * units_per_register(range))
          << (first_unit(range) - 2 * isa::reg::first_shared);
}

/// A set of register units. Unlike RegisterSet, it reaches shared, address and predicate registers.
class UnitSet {
public:
   void add(RegisterRange range)
   {
      for_each_register(range, [&](unsigned first, unsigned count) {
         words_[first / 64] |= uint64_t{2 * count - 1} << first % 64;
         any_ = true;
      });
   }
   bool overlaps(RegisterRange range) const
   {
      bool found = false;
      if (any_) {
         for_each_register(range, [&](unsigned first, unsigned count) {
            found |= (words_[first / 64] >> first % 64 & (2 * count - 1)) != 0;
         });
      }
      return found;
   }
   bool empty() const { return !any_; }
   /// Returns whether any was new.
   bool add(const UnitSet& other)
   {
      uint64_t added = 0;
      for (size_t i = 0; other.any_ && i < words_.size(); ++i) {
         added |= other.words_[i] & ~words_[i];
         words_[i] |= other.words_[i];
      }
      any_ |= other.any_;
      return added;
   }

private:
   std::array<uint64_t, 8> words_{};
   bool any_ = false;
};

/// What the scalar ALU may still be doing, in units of the shared registers.
struct ScalarWork {
   std::array<uint64_t, 2> written{}; ///< As full registers, then as halves.
   uint64_t read = 0;

   bool empty() const { return !written[0] && !written[1]; }
   bool add(const ScalarWork& other)
   {
      const ScalarWork before = *this;
      *this = {{written[0] | other.written[0], written[1] | other.written[1]}, read | other.read};
      return *this != before;
   }
   /// Whether an instruction must wait before it reads or overwrites the range.
   bool holds_up(RegisterRange range, bool on_scalar_alu) const
   {
      return shared_units(range) &
             (written[!range.half] | (on_scalar_alu ? 0 : written[range.half]));
   }

   friend bool operator==(const ScalarWork&, const ScalarWork&) = default;
};

/// What one sync flag would wait for.
struct Outstanding {
   UnitSet written;
   UnitSet read; ///< Only for (ss).
   /// The sources of loads. Either flag frees them, so they are busy only while both flags list
   /// them.
   UnitSet read_by_load;
   ScalarWork scalar; ///< Only for (ss).
   bool barrier = false;
   bool cached_read = false; ///< A load through the texture cache, which a store could overtake.

   bool empty() const
   {
      return written.empty() && read.empty() && read_by_load.empty() && scalar.empty() && !barrier;
   }
   bool add(const Outstanding& other)
   {
      bool changed = other.barrier && !std::exchange(barrier, true);
      changed |= other.cached_read && !std::exchange(cached_read, true);
      changed |= written.add(other.written);
      changed |= read.add(other.read);
      changed |= read_by_load.add(other.read_by_load);
      changed |= scalar.add(other.scalar);
      return changed;
   }
};

/// The register units from `begin` up to `end`.
struct UnitRange {
   uint16_t begin = 0;
   uint16_t end = 0;
   bool half = false;

   explicit UnitRange(RegisterRange range) : half(range.half)
   {
      begin = first_unit(range);
      end = begin + range.count * units_per_register(range);
   }
   bool overlaps(UnitRange other) const { return begin < other.end && other.begin < end; }
};

/// An ALU result whose delay may not have passed yet.
struct RecentWrite {
   UnitRange units{RegisterRange{}};
   int16_t age = 0; ///< Slots filled since.
};

/// The hazards that are open at one line.
struct State {
   std::array<Outstanding, 2> flags; ///< (ss), then (sy).
   SmallVector<RecentWrite, 8> recent;

   /// Joins another path. Returns whether that added a hazard.
   bool add(const State& other)
   {
      bool changed = false;
      for (size_t i = 0; i < flags.size(); ++i)
         changed |= flags[i].add(other.flags[i]);
      for (const RecentWrite& write : other.recent) {
         const auto covers = [&](const RecentWrite& own) {
            return own.units.begin == write.units.begin && own.units.half == write.units.half &&
                   own.units.end >= write.units.end && own.age <= write.age;
         };
         if (std::ranges::none_of(recent, covers)) {
            recent.push_back(write);
            changed = true;
         }
      }
      return changed;
   }
};

/// Whether it is awaited with (ss) because of where it writes: to a shared register, or in an early
/// preamble of the 7xx to a1.x. Only there does a mova1 have (r).
bool writes_wave_register(const AsmLine& line)
{
   return line.code.dst.is_shared() ||
          (line.code.opcode == Opcode::mova1 && line.code.src[0].advances);
}

/// The (ss) of a sample goes on its first alias.
bool can_carry_ss(const AsmLine& line)
{
   return takes_ss(line.info()) || line.has_aliases;
}

void put_ss_on_nop(AsmLine& line)
{
   line.ss_on_nop = true;
   line.nops_before = std::max<uint8_t>(line.nops_before, 1);
}

/// The next instruction after one of these must wait with both flags.
bool is_barrier(Opcode opcode)
{
   return opcode == Opcode::bar || opcode == Opcode::fence || opcode == Opcode::ccinv;
}

/// Jumps, plain branches and writes to shared registers are not known to fill a delay slot.
int slots_filled(const AsmLine& line)
{
   using enum Opcode;
   const Opcode op = line.code.opcode;
   if (line.info().category == isa::cat::flow)
      return op != jump && op != br && op != braa && op != brao;
   return is_alu(line.info()) && !writes_wave_register(line);
}

/// Whether anything but the line before it may lead here.
bool is_join(const AsmLine& line)
{
   return line.is_target || line.code.jp;
}

class Resolver {
public:
   Resolver(Assembly& assembly, const Delays& delays) : assembly_(assembly), delays_(delays) {}

   void run();

private:
   static constexpr unsigned ss = 0;
   static constexpr unsigned sy = 1;

   /// Where a sync flag could move up to.
   struct EarlySync {
      AsmLine* line = nullptr; ///< The latest of this block at which the flag would not stall.
      Outstanding since; ///< What began at that line or later, and so would still be outstanding.
      int countdown = 0; ///< Estimated cycles until the flag would no longer stall.
   };

   /// Where a run of lines begins: at the start of the code, at a target or at a (jp).
   struct Entry {
      uint32_t line = 0;
      bool has_grown = true; ///< Since the run was last visited.
      State state;           ///< The join of all paths to the line that have been seen.
   };

   /// Calls `visit(range, source)` for the registers that the line reads.
   template <typename Visit>
   void for_each_read(const AsmLine& line, Visit visit) const
   {
      for (unsigned i = 0; i < line.src.size(); ++i) {
         if (line.src[i].count)
            visit(line.src[i], i);
      }
      for (const NamedRegister source : assembly_.named_sources(line))
         visit(RegisterRange{.first = source.reg, .count = 1, .half = source.half}, 0);
   }
   /// Applies a change to the state of a flag, and to what has happened since its early place.
   template <typename Change>
   void note(unsigned kind, Change change)
   {
      change(state_.flags[kind]);
      change(early_syncs_[kind].since);
   }

   void flow_to(uint32_t line);
   void visit_run(size_t index);
   void visit(AsmLine& line);
   int nops_needed(const AsmLine& line) const;
   bool must_wait(const AsmLine& line, unsigned kind, const Outstanding& outstanding) const;
   void add_sync_flag(AsmLine& line, unsigned kind);
   void record_reads(const AsmLine& line);
   void record_result(const AsmLine& line);
   void record(const AsmLine& line);
   void advance(int slots);

   Assembly& assembly_;
   Delays delays_;
   State state_;
   std::vector<Entry> entries_;
   std::vector<uint32_t> entry_of_; ///< For each line that has an entry, its index in `entries_`.
   /// A wave has only one a1.x. Its reads count even on paths that this invocation did not take.
   Outstanding wave_wide_;
   std::array<EarlySync, 2> early_syncs_;
};

int Resolver::nops_needed(const AsmLine& line) const
{
   int needed = 0;
   for_each_read(line, [&](RegisterRange range, unsigned source) {
      const UnitRange read(range);
      for (const auto [written, age] : state_.recent) {
         if (read.overlaps(written)) {
            const bool forwardable = read.half == written.half && range.first < isa::reg::a0;
            needed = std::max(needed, delays_.slots(line.info(), source, forwardable) - age);
         }
      }
   });
   return needed;
}

bool Resolver::must_wait(const AsmLine& line, unsigned kind, const Outstanding& outstanding) const
{
   const auto is_written = [&](RegisterRange range) {
      return outstanding.written.overlaps(range) ||
             outstanding.scalar.holds_up(range, line.is_scalar);
   };
   const auto is_being_read = [&](RegisterRange range) {
      return outstanding.read.overlaps(range) ||
             (!line.is_scalar && outstanding.scalar.read & shared_units(range)) ||
             (outstanding.read_by_load.overlaps(range) &&
              state_.flags[sy].read_by_load.overlaps(range));
   };
   bool waits = outstanding.barrier || (outstanding.cached_read && line.changes_memory);
   if (line.code.opcode == Opcode::end)
      waits |= std::ranges::any_of(assembly_.outputs, is_written);
   for_each_read(line, [&](RegisterRange range, unsigned) { waits |= is_written(range); });
   return waits || (!line.completes_pair &&
                    (is_written(line.dst) || (kind == ss && is_being_read(line.dst))));
}

void Resolver::add_sync_flag(AsmLine& line, unsigned kind)
{
   EarlySync& early = early_syncs_[kind];
   Outstanding& outstanding = state_.flags[kind];
   const bool needs_nop = kind == ss && !can_carry_ss(line);
   const bool is_free = early.countdown <= line.nops_before && (!needs_nop || line.nops_before);
   AsmLine* flagged = &line;
   if (!is_free && early.line && !must_wait(line, kind, early.since)) {
      flagged = early.line;
      outstanding = early.since;
   } else {
      outstanding = {};
      early.countdown = 0;
   }
   early.line = nullptr;
   assert(!must_wait(line, kind, outstanding));

   if (kind == sy)
      flagged->code.sy = true;
   else if (can_carry_ss(*flagged))
      flagged->code.ss = true;
   else
      put_ss_on_nop(*flagged);
}

void Resolver::advance(int slots)
{
   RecentWrite* kept = state_.recent.begin();
   for (RecentWrite write : state_.recent) {
      write.age = static_cast<int16_t>(write.age + slots);
      if (write.age < delays_.longest())
         *kept++ = write;
   }
   state_.recent.resize(kept - state_.recent.begin());
}

void Resolver::record_reads(const AsmLine& line)
{
   const bool is_load =
      line.info().wait == Wait::Sy && line.dst.count && !writes_wave_register(line);
   for_each_read(line, [&](RegisterRange source, unsigned) {
      if (line.is_scalar) {
         note(ss, [&](Outstanding& own) { own.scalar.read |= shared_units(source); });
      } else if (is_load) {
         for (const unsigned kind : {ss, sy})
            note(kind, [&](Outstanding& own) { own.read_by_load.add(source); });
      } else {
         note(ss, [&](Outstanding& own) { own.read.add(source); });
      }
   });
}

/// A load into shared registers needs both flags.
void Resolver::record_result(const AsmLine& line)
{
   const Wait wait = line.info().wait;
   const auto await_with = [&](unsigned kind) {
      note(kind, [&](Outstanding& own) {
         own.written.add(line.dst);
         own.cached_read |= line.cached_read;
      });
      early_syncs_[kind].countdown = delays_.sync_latency(line.code.opcode, line.dst.count);
   };
   if (wait == Wait::Sy)
      await_with(sy);
   if (line.is_scalar)
      note(ss,
           [&](Outstanding& own) { own.scalar.written[line.dst.half] |= shared_units(line.dst); });
   else if (wait == Wait::Ss || writes_wave_register(line))
      await_with(ss);
   else if (wait == Wait::None)
      state_.recent.push_back({UnitRange(line.dst)});
}

/// Adds the hazards that the line opens.
void Resolver::record(const AsmLine& line)
{
   if (reads_asynchronously(line.info()) || writes_wave_register(line))
      record_reads(line);
   if (is_barrier(line.code.opcode)) {
      for (const unsigned kind : {ss, sy})
         note(kind, [](Outstanding& own) { own.barrier = true; });
   }
   advance(line.nops_before + slots_filled(line));
   if (line.dst.count)
      record_result(line);
}

void Resolver::visit(AsmLine& line)
{
   // Two waits are required whatever is outstanding: (ss) after resinfo, and those that a line asks
   // for. Of category 7, only lock and alias.rt ask, and they can carry (ss).
   const bool after_resinfo = &line != assembly_.lines.data() && needs_ss_at_once((&line)[-1].code);
   const bool has_ss_bit = can_carry_ss(line) || line.info().category == isa::cat::barrier;
   line.code.sy = line.waits_for_all;
   line.code.ss = line.waits_for_all && has_ss_bit;
   line.ss_on_nop = false;
   line.follows_barrier = state_.flags[sy].barrier;
   line.nops_before = nops_needed(line);
   if (line.waits_for_all) {
      state_.flags = {};
      early_syncs_ = {};
   }
   if (after_resinfo || (line.waits_for_all && !has_ss_bit)) {
      put_ss_on_nop(line);
      state_.flags[ss] = {};
   }

   // (sy) comes first, since it may free a source that would otherwise need (ss).
   for (const unsigned kind : {sy, ss}) {
      if (!state_.flags[kind].empty() && must_wait(line, kind, state_.flags[kind]))
         add_sync_flag(line, kind);
   }
   for (const unsigned kind : {ss, sy}) {
      EarlySync& early = early_syncs_[kind];
      early.countdown = std::max(early.countdown - line.nops_before, 0);
      if (early.countdown == 0 && (kind == sy || can_carry_ss(line) || line.nops_before)) {
         early.line = &line;
         if (!early.since.empty())
            early.since = {};
      }
      early.countdown = std::max(early.countdown - 1, 0);
   }
   record(line);
}

void Resolver::flow_to(uint32_t line)
{
   Entry& entry = entries_[entry_of_[line]];
   entry.has_grown |= entry.state.add(state_);
}

void Resolver::visit_run(size_t index)
{
   Entry& entry = entries_[index];
   const bool is_last = index + 1 == entries_.size();
   const uint32_t end = is_last ? assembly_.lines.size() : entries_[index + 1].line;
   entry.has_grown = false;
   state_ = entry.state;
   if (is_join(assembly_.lines[entry.line]))
      state_.flags[ss].add(wave_wide_);
   early_syncs_ = {};
   for (AsmLine& line : std::span(assembly_.lines).first(end).subspan(entry.line)) {
      visit(line);
      if (!line.target)
         continue;
      flow_to(assembly_.labels[line.target]);
      early_syncs_ = {};
      if (line.code.opcode == Opcode::jump)
         state_ = {};
   }
   if (!is_last)
      flow_to(end);
}

void Resolver::run()
{
   entry_of_.resize(assembly_.lines.size());
   entries_.reserve(1 + std::ranges::count_if(assembly_.lines, is_join));
   for (uint32_t here = 0; here < assembly_.lines.size(); ++here) {
      const AsmLine& line = assembly_.lines[here];
      if (here == 0 || is_join(line)) {
         entry_of_[here] = entries_.size();
         entries_.push_back({here});
      }
      if (line.src.back().first == isa::reg::a1)
         wave_wide_.read.add(line.src.back());
   }
   for (const RegisterRange result : assembly_.prefetched)
      entries_[0].state.flags[sy].written.add(result);

   while (std::ranges::any_of(entries_, &Entry::has_grown)) {
      for (size_t i = 0; i < entries_.size(); ++i) {
         if (entries_[i].has_grown)
            visit_run(i);
      }
   }
}

} // namespace

void resolve_hazards(Assembly& assembly, const Delays& delays)
{
   Resolver(assembly, delays).run();
}

} // namespace halfpipe::adreno
