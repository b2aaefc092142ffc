// A Vulkan layer that passes an application's shader modules through the optimiser. These are the
// commands that it steps into. All others go straight to the next layer.

#include "layer/float16.h"
#include "layer/optimizer.h"
#include "layer/shader_object.h"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

namespace halfpipe::layer {
namespace {

/// The next layer's commands are looked up while the instance is being made. Later the loader would
/// answer with those of the first layer.
struct Instance {
   VkInstance handle;
   PFN_vkGetInstanceProcAddr get_address;
   PFN_vkDestroyInstance destroy;
   DeviceQueries queries;
   Optimizer optimizer;
};

struct Device {
   PFN_vkGetDeviceProcAddr get_address;
   Optimizer optimizer;
};

/// A handle starts with a pointer to the loader's table, which an instance shares with its physical
/// devices.
template <typename State>
class Registry {
public:
   void add(const void* handle, State state)
   {
      const std::scoped_lock lock(mutex_);
      states_.insert_or_assign(key(handle), std::move(state));
   }

   const State& operator[](const void* handle)
   {
      const std::scoped_lock lock(mutex_);
      return states_.at(key(handle));
   }

   void remove(const void* handle)
   {
      const std::scoped_lock lock(mutex_);
      states_.erase(key(handle));
   }

private:
   static const void* key(const void* handle) { return *static_cast<const void* const*>(handle); }

   std::mutex mutex_;
   std::map<const void*, State> states_;
};

/// Never destroyed, since an application may destroy its device in a static destructor of its own.
template <typename State>
Registry<State>& all()
{
   static auto* const registry = new Registry<State>;
   return *registry;
}

#define NEXT(get_address, handle, name) reinterpret_cast<PFN_##name>((get_address)(handle, #name))

/// Takes this layer's link off the loader's list, which leaves the next layer's in front.
template <typename LoaderInfo>
auto take_link(const void* chain, VkStructureType type)
{
   const auto* info = reinterpret_cast<const LoaderInfo*>(find_structure(chain, type));
   while (info->function != VK_LAYER_LINK_INFO)
      info = reinterpret_cast<const LoaderInfo*>(find_structure(info->pNext, type));
   auto*& list = const_cast<LoaderInfo*>(info)->u.pLayerInfo;
   return *std::exchange(list, list->pNext);
}

/// No exception may reach the application.
template <typename Command>
VkResult guarded(Command command)
try {
   Arena arena;
   return command(arena);
} catch (const std::bad_alloc&) {
   return VK_ERROR_OUT_OF_HOST_MEMORY;
} catch (const std::exception& error) {
   say(error.what());
   return VK_ERROR_INITIALIZATION_FAILED;
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* given,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* instance)
{
   return guarded([&](Arena& arena) {
      const PFN_vkGetInstanceProcAddr get_address =
         take_link<VkLayerInstanceCreateInfo>(given->pNext,
                                              VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
            .pfnNextGetInstanceProcAddr;
      const Optimizer optimizer = Optimizer::from_environment();
      VkInstanceCreateInfo info = *given;
      if (optimizer.options.float16)
         prepare_for_float16(info, arena);
      const VkResult result =
         NEXT(get_address, nullptr, vkCreateInstance)(&info, allocator, instance);
      if (result == VK_SUCCESS)
         all<Instance>().add(*instance,
                             {*instance,
                              get_address,
                              NEXT(get_address, *instance, vkDestroyInstance),
                              {NEXT(get_address, *instance, vkEnumerateDeviceExtensionProperties),
                               NEXT(get_address, *instance, vkGetPhysicalDeviceFeatures2KHR)},
                              optimizer});
      return result;
   });
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance instance,
                                            const VkAllocationCallbacks* allocator)
{
   if (!instance)
      return;
   const PFN_vkDestroyInstance destroy = all<Instance>()[instance].destroy;
   all<Instance>().remove(instance);
   destroy(instance, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* given,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* device)
{
   return guarded([&](Arena& arena) {
      const VkLayerDeviceLink link = take_link<VkLayerDeviceCreateInfo>(
         given->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
      const Instance& instance = all<Instance>()[physical];
      Optimizer optimizer = instance.optimizer;
      VkDeviceCreateInfo info = *given;
      if (optimizer.options.float16 && !enable_float16(instance.queries, physical, info, arena)) {
         say("shaderFloat16 cannot be enabled on this device, so its modules get RelaxedPrecision");
         optimizer.options.float16 = false;
      }
      const auto create = NEXT(link.pfnNextGetInstanceProcAddr, instance.handle, vkCreateDevice);
      const VkResult result = create(physical, &info, allocator, device);
      if (result == VK_SUCCESS)
         all<Device>().add(*device, {link.pfnNextGetDeviceProcAddr, optimizer});
      return result;
   });
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice device, const VkAllocationCallbacks* allocator)
{
   if (!device)
      return;
   const auto destroy = NEXT(all<Device>()[device].get_address, device, vkDestroyDevice);
   all<Device>().remove(device);
   destroy(device, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL create_shader_module(VkDevice device,
                                                    const VkShaderModuleCreateInfo* given,
                                                    const VkAllocationCallbacks* allocator,
                                                    VkShaderModule* module)
{
   return guarded([&](Arena& arena) {
      const Device& state = all<Device>()[device];
      VkShaderModuleCreateInfo info = *given;
      state.optimizer.replace_code(info, arena);
      return NEXT(state.get_address, device, vkCreateShaderModule)(device, &info, allocator,
                                                                   module);
   });
}

template <typename T>
std::span<T> copy_of(const T* items, uint32_t count, Arena& arena)
{
   const std::span copy(arena.allocate_array<T>(count), count);
   std::copy_n(items, count, copy.begin());
   return copy;
}

/// A stage may hold its code itself, in place of naming a module.
void replace_inline_code(const Optimizer& optimizer, VkPipelineShaderStageCreateInfo& stage,
                         Arena& arena)
{
   if (void* const info =
          make_writable(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, arena))
      optimizer.replace_code(*static_cast<VkShaderModuleCreateInfo*>(info), arena);
}

VKAPI_ATTR VkResult VKAPI_CALL create_compute_pipelines(VkDevice device, VkPipelineCache cache,
                                                        uint32_t count,
                                                        const VkComputePipelineCreateInfo* given,
                                                        const VkAllocationCallbacks* allocator,
                                                        VkPipeline* pipelines)
{
   return guarded([&](Arena& arena) {
      const Device& state = all<Device>()[device];
      const std::span infos = copy_of(given, count, arena);
      for (VkComputePipelineCreateInfo& info : infos)
         replace_inline_code(state.optimizer, info.stage, arena);
      const auto create = NEXT(state.get_address, device, vkCreateComputePipelines);
      return create(device, cache, count, infos.data(), allocator, pipelines);
   });
}

/// A pipeline library without shaders may have any pointer there.
bool has_stages(const VkGraphicsPipelineCreateInfo& info)
{
   constexpr VkGraphicsPipelineLibraryFlagsEXT shaders =
      VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
      VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
   const auto* library = reinterpret_cast<const VkGraphicsPipelineLibraryCreateInfoEXT*>(
      find_structure(info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT));
   return info.pStages && (!library || library->flags & shaders);
}

VKAPI_ATTR VkResult VKAPI_CALL create_graphics_pipelines(VkDevice device, VkPipelineCache cache,
                                                         uint32_t count,
                                                         const VkGraphicsPipelineCreateInfo* given,
                                                         const VkAllocationCallbacks* allocator,
                                                         VkPipeline* pipelines)
{
   return guarded([&](Arena& arena) {
      const Device& state = all<Device>()[device];
      const std::span infos = copy_of(given, count, arena);
      for (VkGraphicsPipelineCreateInfo& info : infos) {
         if (!has_stages(info))
            continue;
         const std::span stages = copy_of(info.pStages, info.stageCount, arena);
         for (VkPipelineShaderStageCreateInfo& stage : stages)
            replace_inline_code(state.optimizer, stage, arena);
         info.pStages = stages.data();
      }
      const auto create = NEXT(state.get_address, device, vkCreateGraphicsPipelines);
      return create(device, cache, count, infos.data(), allocator, pipelines);
   });
}

VKAPI_ATTR VkResult VKAPI_CALL create_shader_objects(VkDevice device, uint32_t count,
                                                     const ShaderObjectInfo* given,
                                                     const VkAllocationCallbacks* allocator,
                                                     void* shaders)
{
   return guarded([&](Arena& arena) {
      const Device& state = all<Device>()[device];
      const std::span infos = copy_of(given, count, arena);
      for (ShaderObjectInfo& info : infos) {
         if (info.code_type != ShaderObjectInfo::CodeType::Spirv)
            continue;
         VkShaderModuleCreateInfo module{.codeSize = info.code_size,
                                         .pCode = static_cast<const uint32_t*>(info.code)};
         state.optimizer.replace_code(module, arena);
         info.code_size = module.codeSize;
         info.code = module.pCode;
      }
      const auto create =
         reinterpret_cast<CreateShaderObjects>(state.get_address(device, "vkCreateShadersEXT"));
      return create(device, count, infos.data(), allocator, shaders);
   });
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_address(VkDevice device, const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_address(VkInstance instance,
                                                              const char* name);

struct Command {
   template <typename Function>
   Command(const char* name, Function* function) noexcept
      : name(name), address(reinterpret_cast<PFN_vkVoidFunction>(function))
   {
   }

   std::string_view name;
   PFN_vkVoidFunction address;
};

const Command instance_commands[] = {
   {"vkGetInstanceProcAddr", get_instance_address},
   {"vkCreateInstance", create_instance},
   {"vkDestroyInstance", destroy_instance},
   {"vkCreateDevice", create_device},
};
const Command device_commands[] = {
   {"vkGetDeviceProcAddr", get_device_address},
   {"vkDestroyDevice", destroy_device},
   {"vkCreateShaderModule", create_shader_module},
   {"vkCreateComputePipelines", create_compute_pipelines},
   {"vkCreateGraphicsPipelines", create_graphics_pipelines},
   {"vkCreateShadersEXT", create_shader_objects},
};

PFN_vkVoidFunction find(std::span<const Command> commands, std::string_view name)
{
   const auto found = std::ranges::find(commands, name, &Command::name);
   return found == commands.end() ? nullptr : found->address;
}

PFN_vkVoidFunction get_device_address(VkDevice device, const char* name)
{
   const PFN_vkVoidFunction next = all<Device>()[device].get_address(device, name);
   const PFN_vkVoidFunction own = find(device_commands, name);
   return own && next ? own : next;
}

PFN_vkVoidFunction get_instance_address(VkInstance instance, const char* name)
{
   for (const PFN_vkVoidFunction own :
        {find(instance_commands, name), find(device_commands, name)}) {
      if (own)
         return own;
   }
   return instance ? all<Instance>()[instance].get_address(instance, name) : nullptr;
}

} // namespace
} // namespace halfpipe::layer

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct)
{
   constexpr uint32_t version = 2;
   if (pVersionStruct->loaderLayerInterfaceVersion < version)
      return VK_ERROR_INITIALIZATION_FAILED;
   pVersionStruct->loaderLayerInterfaceVersion = version;
   pVersionStruct->pfnGetInstanceProcAddr = halfpipe::layer::get_instance_address;
   pVersionStruct->pfnGetDeviceProcAddr = halfpipe::layer::get_device_address;
   pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
   return VK_SUCCESS;
}
