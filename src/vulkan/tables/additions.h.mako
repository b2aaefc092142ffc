// What tables/additions.xml has, and the system's Vulkan headers lack.

#pragma once

#include <vulkan/vulkan_core.h>

% for name, members in registry.added_structures.items():
struct ${name} {
% for member in members:
   ${member};
% endfor
};

% endfor
% for c in registry.added_commands:
using PFN_${c.name} = ${c.result} (VKAPI_PTR*)(${", ".join(p.declaration for p in c.parameters)});
% endfor
