#pragma once

#include "inputs/fossilize/objects.h"

namespace halfpipe::fossilize {

/// The layout of a pipeline with these stages. Each of its libraries may have a VkPipelineLayout of
/// its own, with only the sets that it uses, so `hashes` may name several.
PipelineLayout read_layout(std::span<const std::string> hashes, std::span<const StageSource> stages,
                           const Objects& objects);

} // namespace halfpipe::fossilize
