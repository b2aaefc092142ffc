// The VkStructureTypes that an archive may chain to a pipeline or a stage. An archive can be newer
// than the Vulkan headers that this is built with, so they are given by number.

#pragma once

#include <vulkan/vulkan_core.h>

namespace halfpipe::fossilize::stype {

constexpr uint32_t pipeline_rendering = 1000044002;
constexpr uint32_t pipeline_robustness = 1000068000;
constexpr uint32_t required_subgroup_size = 1000225001;
constexpr uint32_t rendering_attachment_location = 1000232001;
constexpr uint32_t pipeline_library = 1000290000;
constexpr uint32_t graphics_pipeline_library = 1000320002;
constexpr uint32_t pipeline_create_flags_2 = 1000470005;

/// Any other might change the code in a way that the reader does not know, and is refused.
constexpr uint32_t understood[] = {
   pipeline_rendering, pipeline_robustness, required_subgroup_size, rendering_attachment_location,
   pipeline_library, graphics_pipeline_library, pipeline_create_flags_2,

   // These leave the code alone.
   1000099001, // Discard rectangles.
   1000226001, // The fragment shading rate.
   1000232002, // The indices of input attachments, which are read through their descriptors.
   1000611002, // The layers of a fragment density map.
};

} // namespace halfpipe::fossilize::stype
