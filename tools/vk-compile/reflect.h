// What a pipeline must offer its shaders, found by SPIRV-Cross so that it owes nothing to halfpipe.

#pragma once

#include <vulkan/vulkan.h>

#include <map>
#include <string>
#include <vector>

namespace vk_compile {

enum class Numeric { Float, Sint, Uint };

/// One location or attachment.
struct Slot {
   Numeric numeric;
   uint32_t components;
};

struct Stage {
   VkShaderStageFlagBits bit;
   std::vector<uint32_t> code;
   std::string entry;
};

struct Interface {
   std::map<uint32_t, std::map<uint32_t, VkDescriptorSetLayoutBinding>> sets;
   VkPushConstantRange push{};
   std::map<uint32_t, Slot> attributes, colors, input_attachments;
   VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
   uint32_t patch_vertices = 0;
};

/// Adds what a stage needs to `io`, and returns the name of its entry point. Stages must come in
/// pipeline order.
std::string reflect(const Stage& stage, Interface& io);

} // namespace vk_compile
