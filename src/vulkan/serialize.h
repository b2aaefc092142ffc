// The compiler's input and output as bytes, for the caches. Only one build ever reads them, so the
// layout is free to follow the public headers.

#pragma once

#include "halfpipe/compiler.h"

namespace halfpipe::vulkan {

std::string serialize(const halfpipe::Pipeline& pipeline);
std::string serialize(const Options& options);
std::string serialize(const CompiledPipeline& pipeline);

/// Throws an Error if there are too few bytes or too many, or a flag or kind is out of range.
CompiledPipeline deserialize(std::string_view bytes);

} // namespace halfpipe::vulkan
