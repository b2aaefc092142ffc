// The interface to the Vulkan loader.

#include "vulkan/dispatch.h"

#include "vulkan/device.h"

#include <fmt/format.h>

#include <cstdio>

namespace halfpipe::vulkan {
namespace {

const EntryPoint* find_entry_point(std::string_view name)
{
   const auto found = std::ranges::lower_bound(entry_points, name, {}, &EntryPoint::name);
   return found != entry_points.end() && found->name == name ? &*found : nullptr;
}

} // namespace

void report(std::string_view message)
{
   std::fprintf(stderr, "halfpipe: %.*s\n", static_cast<int>(message.size()), message.data());
}

VkResult result_of_exception() noexcept
{
   try {
      throw;
   } catch (const Failure& failure) {
      return failure.result;
   } catch (const std::bad_alloc&) {
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   } catch (const std::exception& error) {
      report(error.what());
   } catch (...) {
      report("an exception of an unknown type");
   }
   return VK_ERROR_UNKNOWN;
}

void require_extensions(std::span<const char* const> requested,
                        std::span<const VkExtensionProperties> available)
{
   for (const std::string_view name : requested) {
      if (std::ranges::none_of(available, [&](auto& e) { return name == e.extensionName; })) {
         report(fmt::format("the extension {} is not supported", name));
         throw Failure{VK_ERROR_EXTENSION_NOT_PRESENT};
      }
   }
}

void refuse_feature(std::string_view name)
{
   report(fmt::format("the feature {} is not supported", name));
   throw Failure{VK_ERROR_FEATURE_NOT_PRESENT};
}

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name)
{
   const EntryPoint* entry = find_entry_point(name);
   return entry && (instance || entry->level == Level::Global) ? entry->function : nullptr;
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name)
{
   const EntryPoint* entry = find_entry_point(name);
   if (!entry || entry->level != Level::Device)
      return nullptr;
   if (!entry->extension.empty())
      return device->has_extension(entry->extension) ? entry->function : nullptr;
   // Only this extension forbids the commands of a later version than the application asked for.
   const bool is_too_new = entry->minor_version > device->physical.requested_minor_version &&
                           device->has_feature("maintenance5");
   return is_too_new ? nullptr : entry->function;
}

// The library's only exported symbols, which exports.map lists.
extern "C" {

VKAPI_ATTR VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version)
{
   constexpr uint32_t newest = 5;
   *version = std::min(*version, newest);
   return VK_SUCCESS;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance instance,
                                                                   const char* name)
{
   return GetInstanceProcAddr(instance, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetPhysicalDeviceProcAddr(VkInstance,
                                                                         const char* name)
{
   const EntryPoint* entry = find_entry_point(name);
   return entry && entry->level == Level::PhysicalDevice ? entry->function : nullptr;
}
}

} // namespace halfpipe::vulkan
