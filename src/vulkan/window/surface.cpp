// What every surface can do, and the headless one.

#include "vulkan/window/surface.h"

#include "vulkan/device_limits.h"

namespace halfpipe::vulkan {
namespace {

constexpr VkSurfaceFormatKHR formats[] = {
   {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
   {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
};

/// In both, each frame is shown as soon as it is drawn.
constexpr VkPresentModeKHR present_modes[] = {VK_PRESENT_MODE_FIFO_KHR,
                                              VK_PRESENT_MODE_IMMEDIATE_KHR};

constexpr VkExtent2D largest = {max_image_extent, max_image_extent};

class HeadlessSurface final : public Surface {
   bool is_supported() const override { return true; }
   std::optional<VkExtent2D> extent() const override { return std::nullopt; }
   void show(const device::Image&) const override {}
};

} // namespace

VkResult CreateHeadlessSurfaceEXT(VkInstance, const VkHeadlessSurfaceCreateInfoEXT*,
                                  VkSurfaceKHR* out)
{
   *out = new HeadlessSurface;
   return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice, uint32_t, VkSurfaceKHR surface,
                                            VkBool32* out)
{
   *out = surface->is_supported();
   return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice, VkSurfaceKHR surface,
                                                 VkSurfaceCapabilitiesKHR* out)
{
   const std::optional<VkExtent2D> extent = surface->extent();
   *out = {.minImageCount = 2,
           .currentExtent = extent.value_or(VkExtent2D{UINT32_MAX, UINT32_MAX}),
           .minImageExtent = extent.value_or(VkExtent2D{1, 1}),
           .maxImageExtent = extent.value_or(largest),
           .maxImageArrayLayers = 1,
           .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
           .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
           .supportedCompositeAlpha =
              VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR | VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR,
           .supportedUsageFlags = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                  VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                  VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                  VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT};
   return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceCapabilities2KHR(VkPhysicalDevice device,
                                                  const VkPhysicalDeviceSurfaceInfo2KHR* info,
                                                  VkSurfaceCapabilities2KHR* out)
{
   return GetPhysicalDeviceSurfaceCapabilitiesKHR(device, info->surface, &out->surfaceCapabilities);
}

VkResult GetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count,
                                            VkSurfaceFormatKHR* out)
{
   return enumerate(formats, count, out);
}

VkResult GetPhysicalDeviceSurfaceFormats2KHR(VkPhysicalDevice,
                                             const VkPhysicalDeviceSurfaceInfo2KHR*,
                                             uint32_t* count, VkSurfaceFormat2KHR* out)
{
   return enumerate(formats, count, out,
                    [](auto& to, const auto& from) { to.surfaceFormat = from; });
}

VkResult GetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count,
                                                 VkPresentModeKHR* out)
{
   return enumerate(present_modes, count, out);
}

VkResult GetPhysicalDevicePresentRectanglesKHR(VkPhysicalDevice, VkSurfaceKHR surface,
                                               uint32_t* count, VkRect2D* out)
{
   return enumerate(std::array{VkRect2D{{}, surface->extent().value_or(largest)}}, count, out);
}

VkResult GetDeviceGroupPresentCapabilitiesKHR(VkDevice, VkDeviceGroupPresentCapabilitiesKHR* out)
{
   *out = {out->sType, out->pNext, {1}, VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR};
   return VK_SUCCESS;
}

VkResult GetDeviceGroupSurfacePresentModesKHR(VkDevice, VkSurfaceKHR,
                                              VkDeviceGroupPresentModeFlagsKHR* out)
{
   *out = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
   return VK_SUCCESS;
}

} // namespace halfpipe::vulkan
