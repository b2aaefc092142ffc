// What the layer needs of VK_EXT_shader_object, which is newer than Debian 12's headers.

#pragma once

#include <vulkan/vulkan_core.h>

namespace halfpipe::layer {

/// VkShaderCreateInfoEXT.
struct ShaderObjectInfo {
   enum class CodeType : uint32_t { Binary, Spirv };

   VkStructureType type;
   const void* next;
   VkFlags flags;
   VkShaderStageFlagBits stage;
   VkShaderStageFlags next_stage;
   CodeType code_type;
   size_t code_size;
   const void* code;
   const char* name;
   uint32_t set_layout_count;
   const VkDescriptorSetLayout* set_layouts;
   uint32_t push_constant_range_count;
   const VkPushConstantRange* push_constant_ranges;
   const VkSpecializationInfo* specialization;
};

#ifdef VK_EXT_shader_object
static_assert(sizeof(ShaderObjectInfo) == sizeof(VkShaderCreateInfoEXT));
#endif

/// vkCreateShadersEXT.
using CreateShaderObjects = VkResult(VKAPI_PTR*)(VkDevice, uint32_t count, const ShaderObjectInfo*,
                                                 const VkAllocationCallbacks*, void* shaders);

} // namespace halfpipe::layer
