// The memory layout of the types that lie in buffers.

#pragma once

#include "compiler/glsl/editor.h"
#include "compiler/glsl/program_interface.h"

namespace halfpipe::glsl {

/// Marks a member that stands for a sampler, until the uniforms are placed. Its operand is the
/// binding of the samplers that it indexes.
constexpr spv::Decoration indexes_samplers = spv::Decoration::Max;

struct Extent {
   uint32_t bytes = 0;
   uint32_t alignment = 4;
};

/// Describes `type` in `field`, whose matrix layout must be set. Where the module gives no offset
/// or stride, it is decorated with that of std140. If `type` is an array that has another stride
/// elsewhere, it is replaced by a copy.
Extent lay_out(Editor& module, uint32_t& type, Field& field);

} // namespace halfpipe::glsl
