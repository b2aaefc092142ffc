// No driver of Debian 12 has shader objects, so these tests are both the loader and the next layer.

#include "layer/shader_object.h"
#include "vulkan/tests/client.h"

#include <vulkan/vk_layer.h>

#include <algorithm>

#include <dlfcn.h>

namespace halfpipe::test {
namespace {

using layer::ShaderObjectInfo;

/// All the handles point at this, in place of the loader's table.
const void* table = &table;
bool has_shader_objects;
std::vector<Words> received;

template <typename Handle>
Handle handle()
{
   return reinterpret_cast<Handle>(&table);
}

VkResult create_instance(const VkInstanceCreateInfo*, const VkAllocationCallbacks*, VkInstance* out)
{
   *out = handle<VkInstance>();
   return VK_SUCCESS;
}

VkResult create_device(VkPhysicalDevice, const VkDeviceCreateInfo*, const VkAllocationCallbacks*,
                       VkDevice* out)
{
   *out = handle<VkDevice>();
   return VK_SUCCESS;
}

VkResult create_shaders(VkDevice, uint32_t count, const ShaderObjectInfo* infos,
                        const VkAllocationCallbacks*, void*)
{
   for (const ShaderObjectInfo& info : std::span(infos, count)) {
      const auto* words = static_cast<const uint32_t*>(info.code);
      const size_t length = info.code_size / sizeof(uint32_t);
      received.emplace_back(words, words + length);
   }
   return VK_SUCCESS;
}

template <typename Handle>
PFN_vkVoidFunction next_address(Handle, const char* command)
{
   const std::string_view name = command;
   if (name == "vkCreateInstance")
      return reinterpret_cast<PFN_vkVoidFunction>(create_instance);
   if (name == "vkCreateDevice")
      return reinterpret_cast<PFN_vkVoidFunction>(create_device);
   if (name == "vkCreateShadersEXT" && has_shader_objects)
      return reinterpret_cast<PFN_vkVoidFunction>(create_shaders);
   return nullptr;
}

/// Makes an instance and a device through the layer, and gives its vkCreateShadersEXT.
layer::CreateShaderObjects layers_command()
{
   void* const library = dlopen(LAYER_LIBRARY, RTLD_NOW);
   VkNegotiateLayerInterface own{.loaderLayerInterfaceVersion = 2};
   reinterpret_cast<PFN_vkNegotiateLoaderLayerInterfaceVersion>(
      dlsym(library, "vkNegotiateLoaderLayerInterfaceVersion"))(&own);

   VkLayerInstanceLink instance_link{.pfnNextGetInstanceProcAddr = next_address};
   VkLayerInstanceCreateInfo instance_links{
      VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, nullptr, VK_LAYER_LINK_INFO, {&instance_link}};
   const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            &instance_links};
   VkInstance instance = nullptr;
   reinterpret_cast<PFN_vkCreateInstance>(own.pfnGetInstanceProcAddr(nullptr, "vkCreateInstance"))(
      &instance_info, nullptr, &instance);

   VkLayerDeviceLink device_link{nullptr, next_address, next_address};
   VkLayerDeviceCreateInfo device_links{
      VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, nullptr, VK_LAYER_LINK_INFO, {&device_link}};
   const VkDeviceCreateInfo device_info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &device_links};
   VkDevice device = nullptr;
   reinterpret_cast<PFN_vkCreateDevice>(own.pfnGetInstanceProcAddr(instance, "vkCreateDevice"))(
      handle<VkPhysicalDevice>(), &device_info, nullptr, &device);
   return reinterpret_cast<layer::CreateShaderObjects>(
      own.pfnGetDeviceProcAddr(device, "vkCreateShadersEXT"));
}

TEST(ShaderObjects, SpirvIsOptimisedAndABinaryIsNot)
{
   has_shader_objects = true;
   const Words code = spirv(Stage::Compute, R"(
      layout(binding = 0) buffer B { uint x; };
      void main() { uint a = 1000, b = 234; x = a + b; })");
   const auto info = [&](ShaderObjectInfo::CodeType type) {
      return ShaderObjectInfo{
         .code_type = type, .code_size = std::span(code).size_bytes(), .code = code.data()};
   };
   const std::array infos{info(ShaderObjectInfo::CodeType::Binary),
                          info(ShaderObjectInfo::CodeType::Spirv)};
   ASSERT_EQ(layers_command()(handle<VkDevice>(), 2, infos.data(), nullptr, nullptr), VK_SUCCESS);

   ASSERT_EQ(received.size(), 2);
   EXPECT_EQ(received[0], code);
   EXPECT_EQ(std::ranges::count(code, 1234), 0);
   EXPECT_EQ(std::ranges::count(received[1], 1234), 1);
}

TEST(ShaderObjects, ADeviceWithoutThemDoesNotSeemToHaveThem)
{
   has_shader_objects = false;
   EXPECT_EQ(layers_command(), nullptr);
}

} // namespace
} // namespace halfpipe::test
