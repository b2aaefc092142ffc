// Changes one structure of a pNext chain. The chain is the application's, and may lie in memory
// that cannot be written, so the structures up to that one are copied.

#pragma once

#include "util/arena.h"

#include <vulkan/vulkan_core.h>

namespace halfpipe::layer {

/// 0 for a structure that is newer than the headers that the layer was built with.
size_t structure_size(VkStructureType type);

const VkBaseInStructure* find_structure(const void* chain, VkStructureType type);

/// Makes `chain` lead to a copy of its structure of this type, and returns that. Returns null, and
/// changes nothing, if there is none or if one before it cannot be copied.
void* make_writable(const void*& chain, VkStructureType type, Arena& arena);

} // namespace halfpipe::layer
