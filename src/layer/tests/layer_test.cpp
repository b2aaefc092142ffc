// The layer between an application and the driver.

#include "vulkan/tests/client.h"

#include <bit>
#include <filesystem>

#include <unistd.h>

namespace halfpipe::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* layer_name = "VK_LAYER_HALFPIPE_optimize";

/// In halves the sum is 3, and in 32 bits it is a little more.
Words mediump_shader()
{
   return spirv(Stage::Compute, R"(
      layout(constant_id = 0) const uint steps = 0;
      layout(binding = 0) buffer B { float x[]; };
      void main() {
         mediump float sum = x[0], small = x[1], one = x[2];
         for (uint i = 0; i < steps; ++i)
            sum = ((sum + small) * one + small) * one;
         x[3] = float(steps);
         x[4] = sum;
      })");
}

class Layer : public testing::Test {
protected:
   ~Layer() override { fs::remove_all(folder_); }

   size_t saved(const char* kind) const
   {
      const fs::path folder = folder_ / kind;
      return fs::exists(folder) ? std::distance(fs::directory_iterator(folder), {}) : 0;
   }

   static Words run(const Words& code, uint32_t constant)
   {
      const Variable layers("VK_INSTANCE_LAYERS", layer_name);
      Client client(Client::Validation::Off);
      const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
      const Buffer buffer = client.buffer({bits(3), bits(0x1p-12), bits(1), 0, 0});
      const Layout layout =
         client.layout({{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {buffer.handle, 0, VK_WHOLE_SIZE}}});
      const VkPipeline pipeline = client.compute_pipeline(code, layout, {.constant = constant});
      client.run([&](VkCommandBuffer commands) { dispatch(commands, pipeline, layout); });
      return buffer.read();
   }

private:
   fs::path folder_ = fs::path(testing::TempDir()) / ("halfpipe-layer-" + std::to_string(getpid()));
   Variable save_{"HALFPIPE_OPTIMIZE_SAVE", folder_};
};

TEST_F(Layer, TheDriverRunsTheOptimisedModule)
{
   // The driver narrows nothing itself, so any halves are the layer's.
   const Variable wide("HALFPIPE_DEBUG", "no-cache,no-16bit");
   const Words relaxed = run(mediump_shader(), 8);
   EXPECT_EQ(std::bit_cast<float>(relaxed[3]), 8);
   EXPECT_EQ(std::bit_cast<float>(relaxed[4]), 3 + 16 * 0x1p-12F);

   const Variable halves("HALFPIPE_OPTIMIZE", "float16");
   EXPECT_EQ(std::bit_cast<float>(run(mediump_shader(), 8)[4]), 3);
   EXPECT_EQ(saved("after"), 1);
   EXPECT_EQ(saved("refused"), 0);
}

TEST_F(Layer, ARefusedModuleGoesThroughUnchanged)
{
   const Words code = spirv(Stage::Compute, R"(
      layout(constant_id = 0) const uint count = 4;
      layout(binding = 0) buffer B { uint x[]; };
      struct List { uint items[count]; };
      void main() { List list; list.items[2] = 77; x[4] = list.items[2]; })");
   EXPECT_EQ(run(code, 5)[4], 77);
   EXPECT_EQ(saved("refused"), 1);
   EXPECT_EQ(saved("after"), 0);
}

VkBool32 fail_on_error(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                       const VkDebugUtilsMessengerCallbackDataEXT* data, void*)
{
   ADD_FAILURE() << data->pMessage;
   return false;
}

/// The validation layer comes second, and so sees what the driver is given.
VkResult create_instance(uint32_t version, VkInstance& instance)
{
   const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                       .apiVersion = version};
   const std::array layers{layer_name, "VK_LAYER_KHRONOS_validation"};
   const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
   const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pApplicationInfo = &application,
                                   .enabledLayerCount = layers.size(),
                                   .ppEnabledLayerNames = layers.data(),
                                   .enabledExtensionCount = 1,
                                   .ppEnabledExtensionNames = &extension};
   return vkCreateInstance(&info, nullptr, &instance);
}

void create_module_on_new_device(VkInstance instance, const void* features, const Words& code)
{
   uint32_t count = 1;
   VkPhysicalDevice physical = nullptr;
   vkEnumeratePhysicalDevices(instance, &count, &physical);
   const float priority = 1;
   const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueCount = 1,
                                       .pQueuePriorities = &priority};
   const VkDeviceCreateInfo device_info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, features, 0, 1,
                                        &queue};
   VkDevice device = nullptr;
   ASSERT_EQ(vkCreateDevice(physical, &device_info, nullptr, &device), VK_SUCCESS);

   const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = std::span(code).size_bytes(),
                                       .pCode = code.data()};
   VkShaderModule module = nullptr;
   EXPECT_EQ(vkCreateShaderModule(device, &info, nullptr, &module), VK_SUCCESS);
   vkDestroyShaderModule(device, module, nullptr);
   vkDestroyDevice(device, nullptr);
}

TEST_F(Layer, ItEnablesHalvesForAnApplicationThatHasNot)
{
   const Variable halves("HALFPIPE_OPTIMIZE", "float16");
   VkInstance instance = nullptr;
   ASSERT_EQ(create_instance(VK_API_VERSION_1_2, instance), VK_SUCCESS);
   const VkDebugUtilsMessengerCreateInfoEXT listening{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = fail_on_error};
   VkDebugUtilsMessengerEXT messenger = nullptr;
   reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
      instance, "vkCreateDebugUtilsMessengerEXT"))(instance, &listening, nullptr, &messenger);

   // In memory that cannot be written.
   static constexpr VkPhysicalDeviceShaderFloat16Int8Features switched_off{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
   create_module_on_new_device(instance, nullptr, mediump_shader());
   create_module_on_new_device(instance, &switched_off, mediump_shader());
   EXPECT_EQ(saved("after"), 1);

   reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
      instance, "vkDestroyDebugUtilsMessengerEXT"))(instance, messenger, nullptr);
   vkDestroyInstance(instance, nullptr);
}

TEST_F(Layer, AWrongSettingFailsTheInstance)
{
   const Variable wrong("HALFPIPE_OPTIMIZE", "verbose,halves");
   VkInstance instance = nullptr;
   testing::internal::CaptureStderr();
   EXPECT_EQ(create_instance(VK_API_VERSION_1_1, instance), VK_ERROR_INITIALIZATION_FAILED);
   EXPECT_NE(testing::internal::GetCapturedStderr().find("'halves' is none of"), std::string::npos);
}

} // namespace
} // namespace halfpipe::test
