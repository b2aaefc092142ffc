#include "execution/simulator/hazards.h"

#include "execution/simulator/faults.h"

#include <cassert>

namespace halfpipe::sim {

[[gnu::flatten]] void Hazards::issue(const Timing& timing)
{
   wait(timing);
   for (const Access& read : timing.reads) {
      check_result(read.cell, timing.pipe, "reads");
      check_delay(read, timing);
   }
   if (!timing.completes_pair) {
      for (const Access& write : timing.writes) {
         check_result(write.cell, timing.pipe, "overwrites");
         check_overwrite(write.cell, timing.pipe);
      }
   }

   record_reads(timing);
   for (const Access& write : timing.writes)
      record_write(write, timing);
   if (timing.is_barrier)
      barrier_needs_ss_ = barrier_needs_sy_ = true;
   advance(timing);
}

void Hazards::wait(const Timing& timing)
{
   if (timing.waits_sy) {
      needs_sy_.clear();
      being_read_ = read_until_ss_;
      barrier_needs_sy_ = false;
   }
   if (timing.waits_ss) {
      needs_ss_.clear();
      being_read_.clear();
      read_until_ss_.clear();
      scalar_full_ = scalar_half_ = scalar_read_ = 0;
      barrier_needs_ss_ = false;
   }
   if ((barrier_needs_ss_ || barrier_needs_sy_) && !timing.is_nop) [[unlikely]]
      illegal("follows a bar or a fence without {}", barrier_needs_ss_ ? "(ss)" : "(sy)");
}

void Hazards::check_result(Cell cell, Pipe pipe, const char* verb) const
{
   if (needs_sy_.overlaps(cell)) [[unlikely]]
      illegal("{} {} without (sy), while its result is outstanding", verb, cell.name());

   bool outstanding = needs_ss_.overlaps(cell);
   if (cell.is_shared()) {
      const uint64_t other_size = cell.half ? scalar_full_ : scalar_half_;
      const uint64_t scalar = pipe == Pipe::Scalar ? other_size : scalar_full_ | scalar_half_;
      outstanding |= (scalar & UnitSet::bits_of(cell)) != 0;
   }
   if (outstanding) [[unlikely]]
      illegal("{} {} without (ss), while its result is outstanding", verb, cell.name());
}

void Hazards::check_delay(Access read, const Timing& timing) const
{
   const Cell cell = read.cell;
   for (const Delayed& result : delayed_) {
      if (result.row != cell.row() || !(result.halves & cell.halves()))
         continue;
      const bool forwarded =
         timing.pipe != Pipe::Async && cell.row() < row::a0 && result.half == cell.half;
      const int needed = forwarded ? timing.delays.alu : timing.delays.longest;
      const int missing = needed - (now_ + read.cycle - result.cycle - 1);
      if (missing > 0) [[unlikely]] {
         illegal("reads {} {} delay slot{} too early", cell.name(), missing,
                 missing == 1 ? "" : "s");
      }
   }
}

void Hazards::check_overwrite(Cell cell, Pipe pipe) const
{
   const bool scalar_source =
      cell.is_shared() && pipe != Pipe::Scalar && scalar_read_ & UnitSet::bits_of(cell);
   if (being_read_.overlaps(cell) || scalar_source) [[unlikely]]
      illegal("overwrites {} without (ss), while an earlier instruction may read it", cell.name());
}

void Hazards::record_reads(const Timing& timing)
{
   if (timing.pipe == Pipe::Alu || timing.pipe == Pipe::Flow)
      return;
   for (const Access& read : timing.reads) {
      if (timing.pipe == Pipe::Scalar && read.cell.is_shared()) {
         scalar_read_ |= UnitSet::bits_of(read.cell);
         continue;
      }
      being_read_.add(read.cell);
      if (!timing.sy_frees_sources)
         read_until_ss_.add(read.cell);
   }
}

void Hazards::record_write(Access write, const Timing& timing)
{
   const Cell cell = write.cell;
   if (timing.pipe == Pipe::Alu) {
      delayed_.push_back({now_ + write.cycle, static_cast<uint8_t>(cell.row()),
                          static_cast<uint8_t>(cell.halves()), cell.half});
      return;
   }
   if (timing.pipe == Pipe::Scalar) {
      assert(cell.is_shared() || cell.is_predicate());
      // Even the scalar ALU must wait for a predicate that it wrote.
      if (cell.is_predicate())
         needs_ss_.add(cell);
      else
         (cell.half ? scalar_half_ : scalar_full_) |= UnitSet::bits_of(cell);
      return;
   }

   if (timing.result_needs_sy)
      needs_sy_.add(cell);
   if (timing.result_needs_ss)
      needs_ss_.add(cell);
   // The flag now covers these bits, in place of the slots.
   for (Delayed& result : delayed_) {
      if (result.row == cell.row())
         result.halves &= ~cell.halves();
   }
}

void Hazards::advance(const Timing& timing)
{
   now_ += timing.slots;
   const int32_t oldest = now_ - timing.delays.longest;
   Delayed* kept = delayed_.begin();
   for (const Delayed& result : delayed_) {
      if (result.cycle >= oldest)
         *kept++ = result;
   }
   delayed_.resize(kept - delayed_.begin());
   // Only differences matter, and a long run must not overflow.
   if (now_ > 1 << 30) [[unlikely]] {
      for (Delayed& result : delayed_)
         result.cycle -= now_;
      now_ = 0;
   }
}

void Hazards::merge(const Hazards& other)
{
   follow(other);
   needs_sy_.add(other.needs_sy_);
   needs_ss_.add(other.needs_ss_);
   being_read_.add(other.being_read_);
   read_until_ss_.add(other.read_until_ss_);
   barrier_needs_ss_ |= other.barrier_needs_ss_;
   barrier_needs_sy_ |= other.barrier_needs_sy_;
   torn.add(other.torn);
   for (Delayed result : other.delayed_) {
      result.cycle += now_ - other.now_;
      if (!delayed_.contains(result))
         delayed_.push_back(result);
   }
}

void Hazards::follow(const Hazards& other)
{
   needs_sy_.add_shared(other.needs_sy_);
   needs_ss_.add_shared(other.needs_ss_);
   being_read_.add_shared(other.being_read_);
   read_until_ss_.add_shared(other.read_until_ss_);
   scalar_full_ |= other.scalar_full_;
   scalar_half_ |= other.scalar_half_;
   scalar_read_ |= other.scalar_read_;
}

} // namespace halfpipe::sim
