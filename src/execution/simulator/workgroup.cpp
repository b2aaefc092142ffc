#include "execution/simulator/workgroup.h"

namespace halfpipe::sim {
namespace {

constexpr uint32_t max_invocations = 1024;
constexpr uint32_t shared_granule = 1024;

unsigned count_invocations(const device::Uvec3& size)
{
   const bool each_fits =
      std::ranges::all_of(size, [](uint32_t n) { return n <= max_invocations; });
   const uint32_t count = each_fits ? size[0] * size[1] * size[2] : 0;
   if (count == 0 || count > max_invocations) {
      illegal("a workgroup of {} x {} x {} does not have 1 to {} invocations", size[0], size[1],
              size[2], max_invocations);
   }
   return count;
}

uint32_t shared_size(const Program& program, uint32_t extra_bytes)
{
   const uint64_t bytes = uint64_t{program.shared_bytes} + extra_bytes;
   if (bytes > max_shared_bytes)
      illegal("a workgroup needs {} bytes of shared memory, but there are only {}", bytes,
              max_shared_bytes);
   return align_up(bytes, shared_granule);
}

/// With a barrier all waves must be resident, or the GPU hangs. They are launched in pairs.
void check_residency(const Executable& executable, unsigned waves)
{
   const Program& program = executable.program;
   const unsigned needed = div_round_up(waves, 2) * program.footprint * program.wave_size / 64;
   if (needed > executable.gpu.register_file) {
      illegal("{} waves of {} registers do not fit the {} at once, so their barrier would hang",
              waves, program.footprint, executable.gpu.name);
   }
   if (align_up(waves, 2) * align_up(program.branch_stack, 2) > core_branch_stack) {
      illegal("{} waves with a branch stack of {} do not fit the {} at once, so their barrier "
              "would hang",
              waves, program.branch_stack, executable.gpu.name);
   }
}

} // namespace

Workgroup::Workgroup(const Executable& executable, Resources& resources, const device::Uvec3& size,
                     uint32_t extra_shared_bytes)
   : executable_(executable), size_(size), invocations_(count_invocations(size)),
     wave_count_(div_round_up(invocations_, executable.program.wave_size)),
     shared_memory_(shared_size(executable.program, extra_shared_bytes))
{
   if (executable.has_barrier)
      check_residency(executable, wave_count_);
   for (unsigned i = 0; i < (executable.has_barrier ? wave_count_ : 1); ++i) {
      waves_.push_back(std::make_unique<Wave>(executable, resources));
      waves_.back()->shared_memory = shared_memory_.memory();
   }
   for (uint32_t index = 0; index < wave_count_ * executable.program.wave_size; ++index) {
      local_ids_[0].push_back(index % size[0]);
      local_ids_[1].push_back(index / size[0] % size[1]);
      local_ids_[2].push_back(index / size[0] / size[1]);
   }
}

void Workgroup::start(Wave& wave, unsigned index, const device::Uvec3& id)
{
   const unsigned wave_size = executable_.program.wave_size;
   const unsigned first = index * wave_size;
   wave.start(std::min(wave_size, invocations_ - first));
   for (const Preload& preload : executable_.program.preloads) {
      const Cell cell = Cell::of(preload.reg.number, false);
      for (unsigned i = 0; i < 3; ++i) {
         if (preload.kind == Preload::Kind::LocalId)
            wave.registers.write(cell + i, &local_ids_[i][first], {});
         else
            wave.registers.fill(cell + i, id[i]);
      }
   }
}

void Workgroup::run(const device::Uvec3& id)
{
   const device::Memory shared = shared_memory_.memory();
   std::fill_n(shared.shadow, shared.size, 0xff);

   unsigned waiting = 0;
   for (unsigned i = 0; i < wave_count_; ++i) {
      Wave& wave = *waves_[i % waves_.size()];
      start(wave, i, id);
      waiting += wave.run() == Wave::State::AtBarrier;
   }
   while (waiting == wave_count_) {
      waiting = 0;
      for (const std::unique_ptr<Wave>& wave : waves_)
         waiting += wave->run() == Wave::State::AtBarrier;
   }

   for (const std::unique_ptr<Wave>& wave : waves_) {
      if (wave->state == Wave::State::AtBarrier) {
         executable_.blame(wave->next - 1, Fault(Cause::DivergentBarrier,
                                                 "waits for a wave that has already ended"));
      }
   }
}

} // namespace halfpipe::sim
