#pragma once

#include "inputs/fossilize/objects.h"

namespace halfpipe::fossilize {

/// Gives a pipeline that has its stages its layout, and the part of its key that follows from that.
/// Each of its libraries may have a VkPipelineLayout of its own, with only the sets that it uses,
/// so `hashes` may name several.
void read_layout(std::span<const std::string> hashes, const Objects& objects, Pipeline& pipeline);

} // namespace halfpipe::fossilize
