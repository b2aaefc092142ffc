#include "execution/simulator/workgroup.h"

#include <algorithm>
#include <cassert>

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

/// On the 7xx, a compute shader's constants lie twice in the store that holds its shared memory.
void check_shared_store(const Executable& executable, uint64_t shared_bytes)
{
   constexpr uint32_t store_bytes = 40960;
   constexpr uint32_t bytes_per_vec4 = 2 * 16;
   constexpr std::array<uint32_t, 4> partitions = {128, 192, 256, 512}; // In vec4s.
   const uint32_t length = executable.program.const_length;
   assert(length <= partitions.back());
   const uint32_t constant_bytes = bytes_per_vec4 * *std::ranges::lower_bound(partitions, length);
   if (constant_bytes + shared_bytes > store_bytes) {
      illegal("{} constant vec4s and {} bytes of shared memory do not fit the {} together", length,
              shared_bytes, executable.gpu.name);
   }
}

uint32_t shared_size(const Executable& executable, uint32_t extra_bytes)
{
   const Program& program = executable.program;
   const uint64_t bytes = uint64_t{program.shared_bytes} + extra_bytes;
   if (bytes > max_shared_bytes)
      illegal("a workgroup needs {} bytes of shared memory, but there are only {}", bytes,
              max_shared_bytes);
   if (executable.gpu.is_7xx())
      check_shared_store(executable, bytes);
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

device::Uvec3 linear_id(uint32_t index, const device::Uvec3& size)
{
   return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

/// Tiles of 4 x 4 follow one another along x and then y, as do the quads in a tile and the
/// invocations in a quad. A side that is no multiple of 4 has tiles of 2. For a size of 8 x 4:
///
///     0  1  4  5 16 17 20 21
///     2  3  6  7 18 19 22 23
///     8  9 12 13 24 25 28 29
///    10 11 14 15 26 27 30 31
device::Uvec3 tiled_id(uint32_t index, const device::Uvec3& size)
{
   assert(size[0] % 2 == 0 && size[1] % 2 == 0);
   const uint32_t width = size[0] % 4 ? 2 : 4;
   const uint32_t height = size[1] % 4 ? 2 : 4;
   const device::Uvec3 in_quad = linear_id(index % 4, {2, 2, 1});
   const device::Uvec3 quad = linear_id(index / 4, {width / 2, height / 2, 1});
   const device::Uvec3 tile = linear_id(quad[2], {size[0] / width, size[1] / height, 1});
   return {tile[0] * width + 2 * quad[0] + in_quad[0], tile[1] * height + 2 * quad[1] + in_quad[1],
           tile[2]};
}

} // namespace

Workgroup::Workgroup(const Executable& executable, Resources& resources, const device::Uvec3& size,
                     uint32_t extra_shared_bytes)
   : executable_(executable), size_(size), invocations_(count_invocations(size)),
     wave_count_(div_round_up(invocations_, executable.program.wave_size)),
     shared_memory_(shared_size(executable, extra_shared_bytes))
{
   if (executable.has_barrier)
      check_residency(executable, wave_count_);
   for (unsigned i = 0; i < (executable.has_barrier ? wave_count_ : 1); ++i) {
      waves_.push_back(std::make_unique<Wave>(executable, resources));
      waves_.back()->shared_memory = shared_memory_.memory();
   }
   const bool tiled = executable.program.tiled_workgroup && size[0] % 2 == 0 && size[1] % 2 == 0;
   for (uint32_t index = 0; index < wave_count_ * executable.program.wave_size; ++index) {
      const device::Uvec3 id = tiled ? tiled_id(index, size) : linear_id(index, size);
      for (unsigned axis = 0; axis < id.size(); ++axis)
         local_ids_[axis].push_back(id[axis]);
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
