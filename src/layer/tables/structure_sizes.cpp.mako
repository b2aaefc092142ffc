#include "layer/chain.h"

#include <vulkan/vk_layer.h>

namespace halfpipe::layer {

size_t structure_size(VkStructureType type)
{
   switch (type) {
   case VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO: return sizeof(VkLayerDeviceCreateInfo);
   case VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO: return sizeof(VkShaderModuleCreateInfo);
% for name, value in structures.items():
% if name != "VkShaderModuleCreateInfo":
   case ${value}: return sizeof(${name});
% endif
% endfor
   default: return 0;
   }
}

} // namespace halfpipe::layer
