// The hardware has no interlocks. This pass follows what is outstanding along every path, round
// loops until nothing changes, and gives each instruction the nops and sync flags that it needs.
//
// A flag waits for everything of its kind, so one that stands after a later producer waits for
// that too. Where an earlier instruction could have carried it for nothing, it goes there instead.

#include "adreno/compiler/code.h"
#include "adreno/compiler/delays.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using isa::Wait;

/// For each of its registers. One that is not per-fiber always counts as full.
unsigned units_in(Extent extent)
{
   return extent.half && extent.first < isa::reg::first_shared ? 1 : 2;
}

/// Calls `visit(first, count)` for the halves that an extent covers.
template <typename Visit>
void for_each_register(Extent extent, Visit visit)
{
   const unsigned units = units_in(extent);
   for (unsigned i = 0; i < extent.count; ++i) {
      if (i >= 4 || !(extent.skipped >> i & 1))
         visit((extent.first + i) * units, units);
   }
}

/// A set of halves of any register.
class Units {
public:
   void add(Extent extent)
   {
      for_each_register(extent, [&](unsigned first, unsigned count) {
         words_[first / 64] |= uint64_t{2 * count - 1} << first % 64;
         any_ = true;
      });
   }
   bool overlaps(Extent extent) const
   {
      bool found = false;
      if (any_) {
         for_each_register(extent, [&](unsigned first, unsigned count) {
            found |= (words_[first / 64] >> first % 64 & (2 * count - 1)) != 0;
         });
      }
      return found;
   }
   bool empty() const { return !any_; }
   /// Returns whether any was new.
   bool add(const Units& other)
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

/// What one flag would wait for.
struct Outstanding {
   Units written;
   Units read; ///< Only for (ss).
   bool barrier = false;
   bool cached_read = false; ///< A store takes another path to memory, and could overtake it.

   bool empty() const { return written.empty() && read.empty() && !barrier; }
   bool add(const Outstanding& other)
   {
      const bool new_barrier = other.barrier && !std::exchange(barrier, true);
      const bool new_cached_read = other.cached_read && !std::exchange(cached_read, true);
      const bool new_write = written.add(other.written);
      const bool new_read = read.add(other.read);
      return new_barrier || new_cached_read || new_write || new_read;
   }
};

/// The halves from `begin` up to `end`.
struct Span {
   uint16_t begin = 0;
   uint16_t end = 0;
   bool half = false;

   explicit Span(Extent extent) : half(extent.half)
   {
      begin = extent.first * units_in(extent);
      end = begin + extent.count * units_in(extent);
   }
   bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
};

struct RecentWrite {
   Span span{Extent{}};
   int16_t age = 0; ///< Slots filled since.
};

struct State {
   std::array<Outstanding, 2> flags; ///< (ss), then (sy).
   SmallVector<RecentWrite, 8> recent;

   bool add(const State& other)
   {
      bool changed = false;
      for (size_t i = 0; i < flags.size(); ++i)
         changed |= flags[i].add(other.flags[i]);
      for (const RecentWrite& write : other.recent) {
         const auto covers = [&](const RecentWrite& own) {
            return own.span.begin == write.span.begin && own.span.half == write.span.half &&
                   own.span.end >= write.span.end && own.age <= write.age;
         };
         if (std::ranges::none_of(recent, covers)) {
            recent.push_back(write);
            changed = true;
         }
      }
      return changed;
   }
};

bool writes_shared(const Line& line)
{
   return line.code.dst.is_shared();
}

/// Jumps and plain branches are not known to fill a slot, nor is the scalar ALU.
int slots_filled(const Line& line)
{
   using enum Opcode;
   const Opcode op = line.code.opcode;
   if (line.info().category == 0)
      return op != jump && op != br && op != braa && op != brao;
   return is_alu(line.info()) && !writes_shared(line);
}

class Resolver {
public:
   Resolver(Code& code, Stage stage) : code_(code), stage_(stage) {}

   void run();

private:
   static constexpr unsigned ss = 0;
   static constexpr unsigned sy = 1;

   /// The latest line of this block that could carry a flag without stalling.
   struct Carrier {
      Line* line = nullptr;
      Outstanding since; ///< What began at it or later.
      int countdown = 0;
   };

   bool sweep();
   void visit(Line& line);
   int nops_needed(const Line& line) const;
   bool must_wait(const Line& line, const Outstanding& outstanding) const;
   void wait(Line& line, unsigned kind);
   void record(const Line& line);
   void advance(int slots);

   Code& code_;
   Stage stage_;
   State state_;
   std::vector<uint32_t> entry_of_; ///< For each line that is a target, its place in `entries_`.
   std::vector<State> entries_;
   std::array<Carrier, 2> carriers_;
};

int Resolver::nops_needed(const Line& line) const
{
   int needed = 0;
   for (unsigned i = 0; i < line.src.size(); ++i) {
      if (!line.src[i].count)
         continue;
      const Span read(line.src[i]);
      for (const auto [written, age] : state_.recent) {
         if (read.overlaps(written)) {
            const bool forwardable = read.half == written.half && line.src[i].first < isa::reg::a0;
            needed = std::max(needed, delay_slots(line.info(), i, forwardable) - age);
         }
      }
   }
   return needed;
}

bool Resolver::must_wait(const Line& line, const Outstanding& outstanding) const
{
   const auto is_written = [&](Extent extent) { return outstanding.written.overlaps(extent); };
   if (line.code.opcode == Opcode::end && std::ranges::any_of(code_.outputs, is_written))
      return true;
   return outstanding.barrier || (outstanding.cached_read && line.changes_memory) ||
          std::ranges::any_of(line.src, is_written) ||
          (!line.completes_pair && (is_written(line.dst) || outstanding.read.overlaps(line.dst)));
}

void Resolver::wait(Line& line, unsigned kind)
{
   Carrier& carrier = carriers_[kind];
   Outstanding& outstanding = state_.flags[kind];
   const bool needs_nop = kind == ss && !takes_ss(line.info());
   const bool is_free = carrier.countdown <= line.nops_before && (!needs_nop || line.nops_before);
   Line* bearer = &line;
   if (!is_free && carrier.line && !must_wait(line, carrier.since)) {
      bearer = carrier.line;
      outstanding = carrier.since;
   } else {
      outstanding = {};
      carrier.countdown = 0;
   }
   carrier.line = nullptr;

   if (kind == sy) {
      bearer->code.sy = true;
   } else if (takes_ss(bearer->info())) {
      bearer->code.ss = true;
   } else {
      bearer->ss_on_nop = true;
      bearer->nops_before = std::max<uint8_t>(bearer->nops_before, 1);
   }
}

void Resolver::advance(int slots)
{
   RecentWrite* kept = state_.recent.begin();
   for (RecentWrite write : state_.recent) {
      write.age = static_cast<int16_t>(write.age + slots);
      if (write.age < longest_delay)
         *kept++ = write;
   }
   state_.recent.resize(kept - state_.recent.begin());
}

void Resolver::record(const Line& line)
{
   const isa::OpcodeInfo& info = line.info();
   const auto note = [&](unsigned kind, auto change) {
      change(state_.flags[kind]);
      change(carriers_[kind].since);
   };
   if (reads_late(info) || writes_shared(line)) {
      for (const Extent source : line.src)
         note(ss, [&](Outstanding& outstanding) { outstanding.read.add(source); });
   }
   if (info.category == 7) {
      for (const unsigned kind : {ss, sy})
         note(kind, [](Outstanding& outstanding) { outstanding.barrier = true; });
   }
   advance(line.nops_before + slots_filled(line));
   if (!line.dst.count)
      return;
   if (info.wait == Wait::None && !writes_shared(line))
      return state_.recent.push_back({Span(line.dst)});
   const unsigned kind = info.wait == Wait::Sy ? sy : ss;
   note(kind, [&](Outstanding& outstanding) {
      outstanding.written.add(line.dst);
      outstanding.cached_read |= line.cached_read;
   });
   carriers_[kind].countdown = flag_latency(line.code.opcode, line.dst.count, stage_);
}

void Resolver::visit(Line& line)
{
   const bool after_resinfo =
      &line != code_.lines.data() && (&line)[-1].code.opcode == Opcode::resinfo_b;
   const bool ends_preamble = line.code.opcode == Opcode::shpe;
   line.code.ss = line.code.sy = ends_preamble;
   line.ss_on_nop = false;
   line.nops_before = nops_needed(line);
   if (ends_preamble)
      state_.flags = {};
   if (after_resinfo) {
      line.ss_on_nop = true;
      line.nops_before = std::max<uint8_t>(line.nops_before, 1);
      state_.flags[ss] = {};
   }

   for (const unsigned kind : {ss, sy}) {
      Carrier& carrier = carriers_[kind];
      if (!state_.flags[kind].empty() && must_wait(line, state_.flags[kind]))
         wait(line, kind);
      carrier.countdown = std::max(carrier.countdown - line.nops_before, 0);
      if (carrier.countdown == 0 && (kind == sy || takes_ss(line.info()) || line.nops_before)) {
         carrier.line = &line;
         if (!carrier.since.empty())
            carrier.since = {};
      }
      carrier.countdown = std::max(carrier.countdown - 1, 0);
   }
   record(line);
}

/// Returns whether the state at the top of some loop has grown.
bool Resolver::sweep()
{
   bool changed = false;
   state_ = {};
   for (const Extent result : code_.prefetched)
      state_.flags[sy].written.add(result);
   // The wave has one a1.x, so its readers on paths that this fiber did not take count too.
   Outstanding wave_wide;
   for (const Line& line : code_.lines) {
      if (line.src.back().first == isa::reg::a1)
         wave_wide.read.add(line.src.back());
   }

   carriers_ = {};
   for (uint32_t here = 0; here < code_.lines.size(); ++here) {
      Line& line = code_.lines[here];
      if (line.is_target || line.code.jp) {
         State& entry = entries_[entry_of_[here]];
         entry.add(state_);
         state_ = entry;
         state_.flags[ss].add(wave_wide);
         carriers_ = {};
      }
      visit(line);
      if (!line.target)
         continue;
      const uint32_t target = code_.labels[line.target];
      changed |= entries_[entry_of_[target]].add(state_) && target <= here;
      carriers_ = {};
      if (line.code.opcode == Opcode::jump)
         state_ = {};
   }
   return changed;
}

void Resolver::run()
{
   entry_of_.resize(code_.lines.size());
   uint32_t count = 0;
   for (size_t i = 0; i < code_.lines.size(); ++i) {
      if (code_.lines[i].is_target || code_.lines[i].code.jp)
         entry_of_[i] = count++;
   }
   entries_.resize(count);
   while (sweep()) {
   }
}

} // namespace

void resolve_hazards(Code& code, Stage stage)
{
   Resolver(code, stage).run();
}

} // namespace halfpipe::adreno
