// Every GPU that halfpipe compiles for has these limits, and the Vulkan driver reports the same.
// Those of stages that halfpipe lacks stay glslang's.

#include "compiler/glsl/gpu_limits.h"

#include <glslang/Public/ResourceLimits.h>

namespace halfpipe::glsl {
namespace {

constexpr int varying_vectors = 31;
constexpr int uniform_vectors = 4096; // A uniform buffer of 64 KiB.
constexpr int distances = 8;

void set_interface_limits(TBuiltInResource& limits)
{
   limits.maxVertexAttribs = 32;
   limits.maxDrawBuffers = 8;
   limits.maxDualSourceDrawBuffersEXT = 1;
   limits.maxTextureCoords = 8;
   limits.maxVaryingVectors = limits.maxVertexOutputVectors = varying_vectors;
   limits.maxFragmentInputVectors = varying_vectors;
   limits.maxVaryingFloats = limits.maxVaryingComponents = 4 * varying_vectors;
   limits.maxVertexOutputComponents = limits.maxFragmentInputComponents = 4 * varying_vectors;
   limits.maxClipDistances = limits.maxCullDistances = distances;
   limits.maxCombinedClipAndCullDistances = distances;
}

void set_resource_limits(TBuiltInResource& limits)
{
   limits.maxVertexUniformVectors = limits.maxFragmentUniformVectors = uniform_vectors;
   limits.maxVertexUniformComponents = limits.maxFragmentUniformComponents = 4 * uniform_vectors;
   limits.maxComputeUniformComponents = 4 * uniform_vectors;
   limits.minProgramTexelOffset = -16;
   limits.maxProgramTexelOffset = 15;
   limits.maxAtomicCounterBindings = 8;

   // All stages reach images and counters in the same way, where glslang gives a vertex shader
   // none.
   limits.maxVertexImageUniforms = limits.maxFragmentImageUniforms;
   limits.maxVertexAtomicCounters = limits.maxFragmentAtomicCounters;
   limits.maxVertexAtomicCounterBuffers = limits.maxAtomicCounterBindings;
   limits.maxFragmentAtomicCounterBuffers = limits.maxAtomicCounterBindings;
   limits.maxComputeAtomicCounterBuffers = limits.maxAtomicCounterBindings;
   limits.maxCombinedAtomicCounterBuffers = limits.maxAtomicCounterBindings;
}

} // namespace

const TBuiltInResource& gpu_limits()
{
   static const TBuiltInResource limits = [] {
      TBuiltInResource result = *GetDefaultResources();
      set_interface_limits(result);
      set_resource_limits(result);
      result.maxComputeWorkGroupSizeX = result.maxComputeWorkGroupSizeY = 1024;
      result.maxComputeWorkGroupSizeZ = 1024;
      return result;
   }();
   return limits;
}

} // namespace halfpipe::glsl
