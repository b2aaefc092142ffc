// The tables that are generated from vk.xml and tables/capabilities.py.

#pragma once

#include "vulkan/api.h"

namespace halfpipe::vulkan {

/// What a command's first parameter is, or belongs to.
enum class Level : uint8_t { Global, Instance, PhysicalDevice, Device };

struct EntryPoint {
   std::string_view name;
   Level level;
   std::string_view extension; ///< Empty for a core command.
   uint32_t minor_version;     ///< Of the Vulkan that made it a core command.
   PFN_vkVoidFunction function;
};

struct Feature {
   std::string_view name;
   bool supported;
};

extern const std::span<const EntryPoint> entry_points; ///< Sorted by name.
extern const std::span<const VkExtensionProperties> instance_extensions;
extern const std::span<const VkExtensionProperties> device_extensions;

/// The booleans that follow sType and pNext in a structure of features; none for any other.
std::span<const Feature> features_in(VkStructureType type);

/// Null for a type of which the driver has no objects.
Object* object_of(VkObjectType type, uint64_t handle);

/// Throws a Failure unless all of `requested` are `available`.
void require_extensions(std::span<const char* const> requested,
                        std::span<const VkExtensionProperties> available);

/// Reports that the driver lacks it, and throws a Failure.
[[noreturn]] void refuse_feature(std::string_view name);

/// For a catch block: reports what was thrown, and gives the result that says it best.
VkResult result_of_exception() noexcept;

} // namespace halfpipe::vulkan
