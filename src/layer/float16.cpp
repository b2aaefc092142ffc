#include "layer/float16.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace halfpipe::layer {
namespace {

using Float16Features = VkPhysicalDeviceShaderFloat16Int8Features;

constexpr VkStructureType float16_features =
   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES;
constexpr VkStructureType vulkan_1_2_features =
   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;

/// For the create info of an instance or a device.
void add_extension(auto& info, const char* name, Arena& arena)
{
   const std::span given(info.ppEnabledExtensionNames, info.enabledExtensionCount);
   if (std::ranges::find(given, std::string_view(name)) != given.end())
      return;
   auto* const names = arena.allocate_array<const char*>(given.size() + 1);
   *std::ranges::copy(given, names).out = name;
   info.ppEnabledExtensionNames = names;
   ++info.enabledExtensionCount;
}

bool has_extension(const DeviceQueries& queries, VkPhysicalDevice physical, std::string_view name)
{
   uint32_t count = 0;
   queries.enumerate_extensions(physical, nullptr, &count, nullptr);
   std::vector<VkExtensionProperties> extensions(count);
   queries.enumerate_extensions(physical, nullptr, &count, extensions.data());
   return std::ranges::any_of(extensions, [&](const VkExtensionProperties& extension) {
      return extension.extensionName == name;
   });
}

bool has_float16(const DeviceQueries& queries, VkPhysicalDevice physical)
{
   if (!queries.get_features ||
       !has_extension(queries, physical, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME))
      return false;
   Float16Features halves{.sType = float16_features};
   VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &halves};
   queries.get_features(physical, &features);
   return halves.shaderFloat16;
}

/// For a chain that has the structure.
template <typename Features>
bool switch_on(const void*& chain, VkStructureType type, Arena& arena)
{
   if (reinterpret_cast<const Features*>(find_structure(chain, type))->shaderFloat16)
      return true;
   auto* const features = static_cast<Features*>(make_writable(chain, type, arena));
   if (features)
      features->shaderFloat16 = VK_TRUE;
   return features != nullptr;
}

} // namespace

void prepare_for_float16(VkInstanceCreateInfo& info, Arena& arena)
{
   add_extension(info, VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME, arena);
}

bool enable_float16(const DeviceQueries& queries, VkPhysicalDevice physical,
                    VkDeviceCreateInfo& info, Arena& arena)
{
   if (!has_float16(queries, physical))
      return false;
   add_extension(info, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, arena);
   // The feature is in two structures, and a chain may have only one of them.
   if (find_structure(info.pNext, vulkan_1_2_features))
      return switch_on<VkPhysicalDeviceVulkan12Features>(info.pNext, vulkan_1_2_features, arena);
   if (find_structure(info.pNext, float16_features))
      return switch_on<Float16Features>(info.pNext, float16_features, arena);
   info.pNext = std::construct_at(arena.allocate_array<Float16Features>(1),
                                  Float16Features{.sType = float16_features,
                                                  .pNext = const_cast<void*>(info.pNext),
                                                  .shaderFloat16 = VK_TRUE});
   return true;
}

} // namespace halfpipe::layer
