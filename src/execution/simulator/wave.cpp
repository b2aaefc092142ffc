#include "execution/simulator/wave.h"

namespace halfpipe::sim {
namespace {

constexpr uint32_t private_granule = 512;

Mask requested_helpers(Program::Helpers helpers)
{
   switch (helpers) {
   case Program::Helpers::None: return 0;
   case Program::Helpers::Coarse: return ~invocation_of_each_quad(3);
   case Program::Helpers::All: break;
   }
   return ~Mask{0};
}

} // namespace

PrivateMemory::PrivateMemory(uint32_t bytes, unsigned fibers)
   : bytes_(align_up(bytes, private_granule)),
     allocation_(uint64_t{bytes_} * fibers, device::Allocation::Contents::Undefined),
     all_(allocation_.memory())
{
}

void PrivateMemory::reset()
{
   for (uint64_t first = 0; stored_ && first < all_.size; first += bytes_)
      std::memset(all_.shadow + first, 0xff, stored_);
   stored_ = 0;
}

Wave::Wave(const Executable& executable, Resources& resources)
   : executable(executable), resources(resources), registers(executable.program.footprint),
     private_memory(executable.program.private_bytes, executable.program.wave_size)
{
}

void Wave::reset(Mask fibers)
{
   registers.reset(fibers);
   set_active(fibers);
   private_memory.reset();
   state = fibers ? State::Running : State::Ended;
   running = fibers;
   killed = helpers = 0;
   next = 0;
   steps_taken = 0;
   hazards = {};
   parked.clear();
   region.reset();
   varyings_freed = has_killed = helpers_stopped = false;
}

void Wave::start(unsigned fibers)
{
   assert(fibers <= executable.program.wave_size);
   reset(first_invocations(fibers));
}

void Wave::start_quads(std::span<const device::Primitive* const> quads, Mask covered)
{
   assert(4 * quads.size() <= executable.program.wave_size);
   const Mask fibers = first_invocations(4 * quads.size());
   reset(fibers & (covered | requested_helpers(executable.program.helpers)));
   helpers = running & ~covered;
   primitives = quads;
}

void Wave::set_active(Mask fibers)
{
   registers.set_active(fibers);
   active_count_ = count_invocations(fibers);
}

Mask Wave::require_defined(Cell first, unsigned count, Cause cause) const
{
   const Mask undefined = registers.undefined_run(first, count) & active();
   if (undefined & ~helpers) [[unlikely]] {
      const unsigned fiber = lowest_invocation(undefined & ~helpers);
      while (!has_invocation(registers.undefined(first).any(), fiber))
         first = first + 1;
      fault(cause, "{} {}, which is undefined in fiber {}",
            cause == Cause::UndefinedBranch ? "branches on" : "takes an address or an index from",
            first.name(), fiber);
   }
   return active() & ~undefined;
}

Wave::State Wave::run()
{
   if (state == State::Ended)
      return state;
   if (steps_taken == 0 && !executable.program.prefetches.empty())
      prefetch();

   state = State::Running;
   uint32_t address = next;
   try {
      while (state == State::Running) {
         address = next;
         execute(executable.steps[address]);
         if (resources.watcher) [[unlikely]]
            resources.watcher->after(*this, address);
      }
   } catch (const Fault& fault) {
      executable.blame(address, fault);
   }
   return state;
}

void Wave::prefetch()
{
   try {
      issue_prefetches(*this);
   } catch (const Fault& cause) {
      fault(cause.cause, "{}, texture prefetch: {}", executable.name(), cause.what());
   }
}

inline void Wave::execute(const Step& step)
{
   if (step.in.jp)
      rejoin();
   if (executable.has_torn_loads)
      follow_torn_values(*this, step);
   if (step.indexes_registers) [[unlikely]]
      issue_indexed(step);
   else
      hazards.issue(step.timing);
   if (step.needs_helpers && helpers_stopped) [[unlikely]]
      illegal("needs helper fibers, but follows (eq)");

   ++next;
   ++steps_taken;
   resources.counts += {step.work, uint64_t{step.work} * active_count_};
   if (step.execute && (active_count_ || !step.needs_fibers))
      step.execute(*this, step);
   if (step.in.ul) [[unlikely]]
      registers.forget(a0_cell, active());
}

void Wave::rejoin()
{
   if (parked.empty() || parked.back().address != next)
      return;
   set_active(active() | parked.back().fibers);
   hazards.merge(parked.back().hazards);
   parked.pop_back();
}

/// The hardware is not told where arrays lie, so only the registers that are reached count.
void Wave::issue_indexed(const Step& step)
{
   SmallVector<int16_t, 16> indices;
   for_each_invocation(require_defined(a0_cell, 1, Cause::UndefinedAddress), [&](unsigned fiber) {
      const auto index = static_cast<int16_t>(registers.read(a0_cell, fiber));
      if (!indices.contains(index))
         indices.push_back(index);
   });
   Timing timing = step.timing;
   for (const int index : indices)
      add_relative_accesses(timing, step.in, index, executable.program.footprint);
   hazards.issue(timing);
}

} // namespace halfpipe::sim
