#include "device.h"

#include "calls.h"

#include <algorithm>
#include <string_view>

namespace vk_compile {
namespace {

VkPhysicalDevice first_gpu()
{
   VkApplicationInfo app{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                         .apiVersion = VK_API_VERSION_1_3};
   VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &app};
   VkInstance instance;
   check(vkCreateInstance(&instance_info, nullptr, &instance), "vkCreateInstance");
   auto gpus = enumerate<VkPhysicalDevice>(
      [&](auto n, auto p) { vkEnumeratePhysicalDevices(instance, n, p); });
   if (gpus.empty())
      throw std::runtime_error("no Vulkan device");
   return gpus[0];
}

class Extensions {
public:
   explicit Extensions(VkPhysicalDevice gpu)
      : available_(enumerate<VkExtensionProperties>(
           [&](auto n, auto p) { vkEnumerateDeviceExtensionProperties(gpu, nullptr, n, p); }))
   {
   }

   /// Returns whether the device has it.
   bool enable(const char* name)
   {
      const bool found = std::ranges::any_of(
         available_, [&](const auto& one) { return std::string_view(name) == one.extensionName; });
      if (found)
         enabled_.push_back(name);
      return found;
   }

   const std::vector<const char*>& enabled() const { return enabled_; }

private:
   std::vector<VkExtensionProperties> available_;
   std::vector<const char*> enabled_;
};

/// The structures that Vulkan links into one list of features.
struct Features {
   VkPhysicalDeviceFeatures2 head{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
   VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables{};
   VkPhysicalDeviceVulkan11Features v11{};
   VkPhysicalDeviceVulkan12Features v12{};
   VkPhysicalDeviceVulkan13Features v13{};
   VkPhysicalDevice16BitStorageFeatures storage16{};
   VkPhysicalDeviceMultiviewFeatures multiview{};
   VkPhysicalDeviceShaderDrawParametersFeatures draw_parameters{};
   VkPhysicalDeviceShaderFloat16Int8Features float16{};
   VkPhysicalDeviceDescriptorIndexingFeatures indexing{};
   VkPhysicalDeviceBufferDeviceAddressFeatures addresses{};
   VkPhysicalDeviceScalarBlockLayoutFeatures scalar_layout{};

   void chain(auto& more, VkStructureType type)
   {
      more.sType = type;
      more.pNext = head.pNext;
      head.pNext = &more;
   }

   void chain_vulkan_1_3()
   {
      chain(v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
      chain(v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
      chain(v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
   }

   /// An older device has the same features as extensions.
   void chain_extensions(Extensions& extensions)
   {
      extensions.enable(VK_KHR_SPIRV_1_4_EXTENSION_NAME);
      extensions.enable(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME);
      extensions.enable(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME);
      chain(storage16, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES);
      chain(multiview, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES);
      chain(draw_parameters, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES);
      if (extensions.enable(VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME))
         chain(float16, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES);
      if (extensions.enable(VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME))
         chain(indexing, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES);
      if (extensions.enable(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME))
         chain(addresses, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES);
      if (extensions.enable(VK_EXT_SCALAR_BLOCK_LAYOUT_EXTENSION_NAME))
         chain(scalar_layout, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES);
   }
};

} // namespace

Device open_device()
{
   Device device;
   VkPhysicalDevice gpu = first_gpu();
   vkGetPhysicalDeviceProperties(gpu, &device.properties);
   if (device.properties.apiVersion < VK_API_VERSION_1_1)
      throw std::runtime_error("Vulkan 1.1 is required");

   Extensions extensions(gpu);
   device.has_statistics = extensions.enable(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
   extensions.enable(VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME);
   extensions.enable(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME);

   Features features;
   if (device.has_statistics)
      features.chain(features.executables,
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR);
   if (device.properties.apiVersion >= VK_API_VERSION_1_3)
      features.chain_vulkan_1_3();
   else
      features.chain_extensions(extensions);
   vkGetPhysicalDeviceFeatures2(gpu, &features.head);
   features.head.features.robustBufferAccess = VK_FALSE;
   features.v13.robustImageAccess = VK_FALSE;

   const float priority = 1;
   VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                 .queueCount = 1,
                                 .pQueuePriorities = &priority};
   VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                           .pNext = &features.head,
                           .queueCreateInfoCount = 1,
                           .pQueueCreateInfos = &queue,
                           .enabledExtensionCount = count(extensions.enabled()),
                           .ppEnabledExtensionNames = extensions.enabled().data()};
   check(vkCreateDevice(gpu, &info, nullptr, &device.handle), "vkCreateDevice");
   return device;
}

} // namespace vk_compile
