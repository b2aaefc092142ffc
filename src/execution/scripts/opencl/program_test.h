// piglit's OpenCL tests: OpenCL C with a comment, between "/*!" and "!*/", that says which kernels
// to launch on what, and what they must leave. docs/opencl.md has the format.

#pragma once

#include "compiler/clc/clc.h"
#include "compiler/spirv/kernel.h"
#include "execution/device/engine.h"
#include "execution/scripts/opencl/values.h"

namespace halfpipe::scripts::opencl {

struct ImageShape {
   device::ViewType type = device::ViewType::Dim2D;
   device::Extent extent;
   uint32_t layers = 1;
   device::Format format = device::Format::UNDEFINED;
   /// Numbered as in SPIR-V.
   uint32_t channel_order = 0;
   uint32_t channel_type = 0;
};

/// What an argument holds before the launch, or must hold after it.
struct Argument {
   enum class Kind : uint8_t { Value, Buffer, Image, Sampler };

   unsigned line = 0;
   uint32_t index = 0;
   Kind kind = Kind::Value;
   ValueType type;
   uint32_t length = 1;           ///< In elements of the type.
   std::vector<uint64_t> scalars; ///< Repeated to fill it. Empty if it has no data.
   Tolerance tolerance;
   ImageShape image;
   spirv::KernelSampler sampler;

   uint64_t bytes() const { return uint64_t{length} * type.bytes(); }
   uint64_t num_scalars() const { return uint64_t{length} * type.components; }
};

/// One launch.
struct Case {
   unsigned line = 0;
   std::string name;
   std::string kernel;
   uint32_t dimensions = 1;
   device::Uvec3 global_size{1, 1, 1};
   device::Uvec3 local_size{}; ///< Zeros for the kernel's own, or else groups of one.
   device::Uvec3 global_offset{};
   std::vector<Argument> inputs;
   std::vector<Argument> outputs;
};

struct ProgramTest {
   clc::Options options;
   clc::Version least_version = clc::Version::CL1_0;
   std::vector<Case> cases;
};

/// Throws an Error with the file and line, which is Unsupported for a requirement that we lack.
ProgramTest parse_program_test(std::string_view text, const std::string& file);

} // namespace halfpipe::scripts::opencl
