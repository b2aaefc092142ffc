// Launches a job in the simulator as computerator launches it on a GPU, and prints what that does.

#include "execution/computerator/job.h"
#include "execution/simulator/workgroup.h"
#include "util/bits.h"
#include "util/format.h"

#include <cassert>

namespace halfpipe::computerator {
namespace {

using device::Memory;

void load_constants(const Job& job, const device::Uvec3& groups, sim::ConstantFile& file)
{
   for (const auto& [vec4, constant] : job.constants) {
      for (uint32_t i = 0; i < constant.words.size(); ++i) {
         const bool is_count = vec4 == job.group_counts && i < groups.size();
         file.set(4 * vec4 + i, {is_count ? groups[i] : constant.words[i], false, false});
      }
   }
}

/// A uniform buffer's descriptor counts in vec4s.
device::Allocation allocate(const Buffer& buffer)
{
   const uint32_t words = align_up(buffer.words, buffer.kind == BufferKind::Uniform ? 4 : 1);
   device::Allocation allocation(uint64_t{4} * words);
   for (size_t i = 0; i < buffer.contents.size(); ++i)
      allocation.memory().store(4 * i, 4, buffer.contents[i]);
   return allocation;
}

/// A storage buffer has the 32-bit format, which on the older GPUs is the only one.
void bind(BufferKind kind, const device::Descriptor& buffer, const sim::GpuFeatures& gpu,
          sim::Resources& resources)
{
   using enum sim::Descriptor::Kind;
   if (kind == BufferKind::Uniform)
      resources.bound_uniform_buffers.push_back({UniformBuffer, &buffer});
   else
      resources.bound_storage.push_back({gpu.buffers_16_bit ? WordBuffer : StorageBuffer, &buffer});
}

/// Eight words to a line. A word that the simulator holds undefined is shown as question marks.
std::string dump(const Memory& memory, size_t words, std::string (*show)(uint32_t))
{
   std::string text;
   for (size_t i = 0; i < words; ++i) {
      text += i % 8 ? ' ' : '\t';
      text += memory.is_undefined(4 * i, 4) ? "????????" : show(memory.load(4 * i, 4));
      if (i % 8 == 7 || i + 1 == words)
         text += '\n';
   }
   return text;
}

std::string as_hex(uint32_t word)
{
   return fmt::format("{:08x}", word);
}

std::string as_float(uint32_t word)
{
   return fmt::format("{:>8f}", std::bit_cast<float>(word));
}

std::string report(const Job& job, std::span<const device::Descriptor> buffers)
{
   const auto [x, y, z] = job.program.workgroup_size;
   std::string text = fmt::format("got gpu: simulated {}\nlocalsize: {}x{}x{}\n",
                                  isa::gpu_info(job.gpu).name, x, y, z);
   for (size_t i = 0; i < job.buffers.size(); ++i) {
      text += fmt::format("buf[{}]: size={}, type={}\n", i, job.buffers[i].words,
                          job.buffers[i].kind == BufferKind::Uniform ? "UBO" : "SSBO");
   }
   for (size_t i = 0; i < job.buffers.size(); ++i) {
      text += fmt::format("buf[{}]:\n", i);
      text += dump(buffers[i].buffer, job.buffers[i].words, as_hex);
      text += dump(buffers[i].buffer, job.buffers[i].words, as_float);
   }
   return text;
}

} // namespace

std::string simulate(const Job& job, std::array<uint32_t, 3> groups)
{
   const sim::Executable executable(job.program, job.gpu);
   sim::Resources resources;
   load_constants(job, groups, resources.constants);

   assert(job.buffers.size() <= max_buffers);
   std::array<device::Allocation, max_buffers> allocations;
   std::array<device::Descriptor, max_buffers> buffers;
   for (size_t i = 0; i < job.buffers.size(); ++i) {
      allocations[i] = allocate(job.buffers[i]);
      buffers[i].buffer = allocations[i].memory();
      bind(job.buffers[i].kind, buffers[i], executable.gpu, resources);
   }

   sim::Workgroup workgroup(executable, resources, job.program.workgroup_size);
   for (uint32_t z = 0; z < groups[2]; ++z) {
      for (uint32_t y = 0; y < groups[1]; ++y) {
         for (uint32_t x = 0; x < groups[0]; ++x)
            workgroup.run({x, y, z});
      }
   }
   return report(job, buffers);
}

} // namespace halfpipe::computerator
