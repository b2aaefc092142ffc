#include "vulkan/command_buffer.h"
#include "vulkan/descriptor_set.h"
#include "vulkan/device.h"
#include "vulkan/dispatch.h"
#include "vulkan/instance.h"
#include "vulkan/pipeline.h"
#include "vulkan/private_data.h"
#include "vulkan/query_pool.h"
#include "vulkan/render_pass.h"
#include "vulkan/resources.h"
#include "vulkan/window/swapchain.h"

namespace halfpipe::vulkan {
namespace {

% for c in registry.commands:
<% names = [p.name for p in c.used_parameters] %>\
VKAPI_ATTR ${c.result} VKAPI_CALL
${c.name}(${", ".join("[[maybe_unused]] " + p.declaration for p in c.parameters)})
try {
% if c.name in capabilities.NOTHING_TO_DO:
   // ${capabilities.NOTHING_TO_DO[c.name]}
   return ${c.result}();
% elif c.name in capabilities.NEEDS_MISSING_FEATURE:
   refuse_feature("${capabilities.NEEDS_MISSING_FEATURE[c.name]}");
% elif c.is_constructor:
   *${names[2]} = new ${class_of(c.parameters[3].type)}(*device, *${names[1]});
   return VK_SUCCESS;
% elif c.is_destructor:
   delete ${names[-1]};
% else:
   return ${c.name[2:]}(${", ".join(names)});
% endif
} catch (...) {
% if c.result == "VkResult":
   return result_of_exception();
% elif c.name.startswith("vkCmd"):
   commandBuffer->result = result_of_exception();
% else:
   result_of_exception();
   return ${c.result}();
% endif
}

% endfor
const EntryPoint entry_point_table[] = {
% for name, entry in sorted(registry.entry_points.items()):
   {"${name}", Level::${entry.command.level}, "${entry.extension}", ${entry.minor_version},
    reinterpret_cast<PFN_vkVoidFunction>(${entry.command.name})},
% endfor
};

% for level in ["instance", "device"]:
constexpr VkExtensionProperties ${level}_extension_table[] = {
% for extension in registry.extensions:
% if extension.level == level:
   {"${extension.name}", ${extension.version}},
% endif
% endfor
};

% endfor
% for name, members in registry.features.items():
constexpr Feature features_of_${name}[] = {
% for member in members:
   {"${member}", ${"true" if member in capabilities.FEATURES else "false"}},
% endfor
};

% endfor
} // namespace

const std::span<const EntryPoint> entry_points = entry_point_table;
const std::span<const VkExtensionProperties> instance_extensions = instance_extension_table;
const std::span<const VkExtensionProperties> device_extensions = device_extension_table;

std::span<const Feature> features_in(VkStructureType type)
{
   switch (static_cast<int32_t>(type)) {
% for name in registry.features:
   case structure_type<${name}${"2" if name == "VkPhysicalDeviceFeatures" else ""}>: return features_of_${name};
% endfor
   default: return {};
   }
}

Object* object_of(VkObjectType type, uint64_t handle)
{
   switch (type) {
% for handle, tag in registry.object_types.items():
   case ${tag}: return reinterpret_cast<${handle}>(handle);
% endfor
   default: return nullptr;
   }
}

} // namespace halfpipe::vulkan
