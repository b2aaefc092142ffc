#pragma once

static_assert(sizeof(void*) == 8, "Vulkan's handles are pointers only on a 64-bit host");

// Vulkan declares VkBuffer as a pointer to VkBuffer_T. These make it a pointer to our Buffer.
% for handle in registry.handles:
namespace halfpipe::vulkan { struct ${class_of(handle)}; }
#define ${handle}_T halfpipe::vulkan::${class_of(handle)}
% endfor

#define VK_NO_PROTOTYPES
#include "vulkan/additions.h"

#include <xcb/xcb.h>

#include <vulkan/vulkan_xcb.h>

namespace halfpipe::vulkan {

template <typename T>
constexpr VkStructureType structure_type = T::is_not_advertised;
% for name, tag in registry.structure_types.items():
template <> constexpr inline VkStructureType structure_type<${name}> = ${tag};
% endfor

// The commands that are written by hand. vkCreateX and vkDestroyX are X's constructor and destructor.
% for c in registry.commands:
% if not c.is_generated:
${c.result} ${c.name[2:]}(${", ".join(p.declaration for p in c.used_parameters)});
% endif
% endfor

} // namespace halfpipe::vulkan
