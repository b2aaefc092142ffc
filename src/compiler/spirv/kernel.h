// How a host launches an OpenCL kernel: where each of its arguments goes. docs/opencl.md has more.

#pragma once

#include "halfpipe/pipeline.h"

#include <array>

namespace halfpipe::spirv {

/// The first push constants of every kernel.
struct LaunchHeader {
   std::array<uint32_t, 3> global_offset{};
   uint32_t dimensions = 1;
};

/// Images and samplers that are arguments are bound here, by the argument's number.
constexpr uint32_t argument_set = 0;
/// Those that the source spells out are bound here, by KernelSampler::binding().
constexpr uint32_t constant_sampler_set = 1;

struct KernelSampler {
   /// Numbered as in SPIR-V.
   enum class Addressing : uint8_t { None, ClampToEdge, Clamp, Repeat, MirroredRepeat };

   Addressing addressing = Addressing::None;
   bool is_normalized = false;
   bool is_linear = false;

   uint32_t binding() const
   {
      return static_cast<uint32_t>(addressing) << 2 | is_normalized << 1 | is_linear;
   }
   static KernelSampler at_binding(uint32_t binding)
   {
      return {static_cast<Addressing>(binding >> 2), (binding & 2) != 0, (binding & 1) != 0};
   }
};

struct KernelArgument {
   enum class Kind : uint8_t {
      Value,
      Buffer, ///< A global or constant pointer: a 64-bit device address.
      Local,  ///< A 64-bit offset into shared memory, past the program's own.
      Image,  ///< Two words: its channel order and its channel type, numbered as in SPIR-V.
      Sampler,
   };

   Kind kind = Kind::Value;
   uint32_t offset = 0; ///< In the push constants.
   uint32_t size = 0;   ///< There. A sampler takes none.
};

struct KernelInterface {
   std::vector<KernelArgument> arguments;
   PipelineLayout layout;
};

/// Whether the module is OpenCL's. Both calls throw as read() does.
bool is_kernel_module(std::span<const uint32_t> words);

KernelInterface kernel_interface(const StageSource& source);

} // namespace halfpipe::spirv
