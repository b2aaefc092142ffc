// The part of the front end that calls glslang.

#pragma once

#include "compiler/glsl/glsl.h"

namespace halfpipe::glsl {

struct Translation {
   std::vector<CompiledStage> stages;
   bool es = false;
   /// The names that an OpenGL fragment stage declares, in order, which its SPIR-V does not keep.
   std::vector<std::string> fragment_globals;
   /// The names that OpenGL's sources give a binding. In the SPIR-V the others have binding 0.
   std::vector<std::string> bound_globals;
   /// Two kinds of resource have one binding, which is common in OpenGL and odd in Vulkan.
   bool has_overlapping_bindings = false;
};

/// Parses and links as `dialect`, which is not Detect. OpenGL's modules still need link.h.
Translation translate(std::span<const Source> sources, Dialect dialect, const Options& options);

} // namespace halfpipe::glsl
