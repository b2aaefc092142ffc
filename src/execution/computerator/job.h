// Computerator is Mesa's tool that assembles one compute shader from text, runs it on an Adreno and
// prints its buffers. A job is what one of its files holds. docs/hardware.md has the format.

#pragma once

#include "adreno/isa/gpu.h"
#include "adreno/isa/instruction.h"
#include "halfpipe/program.h"
#include "util/error.h"

#include <map>

namespace halfpipe::computerator {

constexpr size_t max_buffers = 4; ///< Of both kinds together.

/// The buffers of each kind fill a bound table of their own, in the order of the file.
enum class BufferKind : uint8_t { Storage, Uniform };

struct Buffer {
   BufferKind kind = BufferKind::Storage;
   uint32_t words = 0;
   std::vector<uint32_t> contents; ///< The first words. The rest are zeros.
   std::string comment;
};

struct Constant {
   std::array<uint32_t, 4> words{};
   std::string comment;
};

struct Job {
   Gpu gpu = Gpu::A660;
   /// The code, without padding, and its launch state. It has no constant loads and no constant
   /// data: the members below take their place.
   Program program;
   std::vector<Buffer> buffers;
   std::map<uint32_t, Constant> constants; ///< By vec4.
   std::optional<uint32_t> group_counts;   ///< The vec4 whose x, y and z get them.
};

/// The code depends on a wave size that computerator would not choose.
class OtherWaveSize : public Unsupported {
public:
   OtherWaveSize(uint32_t size, std::string_view consequence)
      : Unsupported(fmt::format("computerator would run it in waves of {}, {}", size, consequence)),
        size(size)
   {
   }

   uint32_t size;
};

/// Gives the storage buffers a table of their own, with the entries that computerator gives them.
void place_descriptors(std::span<DescriptorSlot> slots); // make_job.cpp

/// Takes a pipeline that was compiled with those places, and moves its resources to where
/// computerator binds them. Throws Unsupported, with the name of what that lacks, or OtherWaveSize.
Job make_job(const CompiledPipeline& pipeline); // make_job.cpp

/// A file cannot state its wave size. This is the one that computerator chooses.
uint32_t wave_size_of(const Job& job); // wave_size.cpp

std::string write_job(const Job& job, std::string_view name); // write.cpp

/// Throws an Error with `file` and the line.
Job read_job(std::string_view text, const std::string& file, Gpu gpu); // read.cpp

/// Runs it in the simulator, and returns what computerator would print. Throws the simulator's
/// Fault.
std::string simulate(const Job& job, std::array<uint32_t, 3> groups); // simulate.cpp

} // namespace halfpipe::computerator
