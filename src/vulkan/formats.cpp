// What each format can be used for, which follows from its description in the device's table.

#include "execution/device/format.h"
#include "vulkan/device_limits.h"
#include "vulkan/resources.h"

namespace halfpipe::vulkan {
namespace {

using device::Encoding;

constexpr VkFormatFeatureFlags readable =
   VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_BLIT_SRC_BIT |
   VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT;

VkFormatProperties depth_stencil_features(const device::FormatInfo& format)
{
   VkFormatFeatureFlags features =
      readable | VK_FORMAT_FEATURE_BLIT_DST_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
   if (format.has_depth)
      features |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
   return {.optimalTilingFeatures = features};
}

VkFormatProperties color_features(const device::FormatInfo& format)
{
   const Encoding encoding = format.channels[0].encoding;
   VkFormatFeatureFlags buffer = 0;
   if (encoding != Encoding::Srgb && !format.shared_exponent)
      buffer = VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT | VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
   // As on the hardware, scaled formats and those of three, six or twelve bytes make no images.
   if (encoding == Encoding::Uscaled || encoding == Encoding::Sscaled ||
       !std::has_single_bit(format.bytes))
      return {.bufferFeatures = buffer};

   const bool is_float = format.type == device::NumericType::Float;
   VkFormatFeatureFlags image = readable;
   if (is_float)
      image |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
   if (!format.shared_exponent) {
      image |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
      if (is_float)
         image |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
   }
   if (buffer) {
      image |= VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
      buffer |= VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT;
   }
   if (!is_float && format.bytes == 4 && format.channels[0].bits == 32) {
      image |= VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT;
      buffer |= VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
   }
   return {image, image, buffer};
}

VkFormatProperties features_of(VkFormat number)
{
   const std::optional<device::Format> found = device::format_numbered(number);
   if (!found || number == VK_FORMAT_UNDEFINED)
      return {};
   const device::FormatInfo& format = device::format_info(*found);
   if (format.is_compressed())
      return {.optimalTilingFeatures =
                 readable | VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT};
   return format.has_depth || format.has_stencil ? depth_stencil_features(format)
                                                 : color_features(format);
}

/// Adds the features that only the wider flags can name.
VkFormatFeatureFlags2 widened(VkFormatFeatureFlags features, VkFormat format)
{
   VkFormatFeatureFlags2 all = features;
   if (features &
       (VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT | VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT))
      all |= VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |
             VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
   if (features && device::format_info(to_format(format)).has_depth)
      all |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
   return all;
}

constexpr VkFormatFeatureFlags attachable =
   VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;

bool permits(VkFormatFeatureFlags features, VkImageUsageFlags usage)
{
   constexpr std::pair<VkImageUsageFlags, VkFormatFeatureFlags> needs[] = {
      {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT},
      {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT},
      {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT},
      {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, attachable},
   };
   return std::ranges::all_of(
      needs, [&](const auto& need) { return !(usage & need.first) || (features & need.second); });
}

VkExtent3D largest_extent(VkImageType type)
{
   switch (type) {
   case VK_IMAGE_TYPE_1D: return {max_image_extent, 1, 1};
   case VK_IMAGE_TYPE_2D: return {max_image_extent, max_image_extent, 1};
   default: return {max_3d_image_extent, max_3d_image_extent, max_3d_image_extent};
   }
}

} // namespace

void GetPhysicalDeviceFormatProperties(VkPhysicalDevice, VkFormat format, VkFormatProperties* out)
{
   *out = features_of(format);
}

void GetPhysicalDeviceFormatProperties2(VkPhysicalDevice, VkFormat format, VkFormatProperties2* out)
{
   out->formatProperties = features_of(format);
   if (auto* wide = find_chained<VkFormatProperties3>(out->pNext)) {
      const auto [linear, optimal, buffer] = out->formatProperties;
      *wide = {wide->sType, wide->pNext, widened(linear, format), widened(optimal, format),
               widened(buffer, format)};
   }
}

VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice, VkFormat format, VkImageType type,
                                                VkImageTiling tiling, VkImageUsageFlags usage,
                                                VkImageCreateFlags flags,
                                                VkImageFormatProperties* out)
{
   *out = {};
   const bool linear = tiling == VK_IMAGE_TILING_LINEAR;
   const VkFormatProperties properties = features_of(format);
   const VkFormatFeatureFlags features =
      linear ? properties.linearTilingFeatures : properties.optimalTilingFeatures;
   if (!features || (flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT) ||
       !(permits(features, usage) || (flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT)))
      return VK_ERROR_FORMAT_NOT_SUPPORTED;

   const bool multisampled = !linear && type == VK_IMAGE_TYPE_2D && (features & attachable) &&
                             !(flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) &&
                             !(usage & VK_IMAGE_USAGE_STORAGE_BIT);
   out->maxExtent = largest_extent(type);
   out->maxMipLevels = std::bit_width(out->maxExtent.width);
   out->maxArrayLayers = type == VK_IMAGE_TYPE_3D ? 1 : max_image_layers;
   out->sampleCounts = multisampled ? sample_counts : VkSampleCountFlags{VK_SAMPLE_COUNT_1_BIT};
   out->maxResourceSize = heap_bytes;
   return VK_SUCCESS;
}

VkResult GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice device,
                                                 const VkPhysicalDeviceImageFormatInfo2* info,
                                                 VkImageFormatProperties2* out)
{
   const auto* external = find_chained<VkPhysicalDeviceExternalImageFormatInfo>(info->pNext);
   if (external && external->handleType != 0) {
      out->imageFormatProperties = {};
      return VK_ERROR_FORMAT_NOT_SUPPORTED;
   }
   return GetPhysicalDeviceImageFormatProperties(device, info->format, info->type, info->tiling,
                                                 info->usage, info->flags,
                                                 &out->imageFormatProperties);
}

// No format can be sparse.

void GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType,
                                                  VkSampleCountFlagBits, VkImageUsageFlags,
                                                  VkImageTiling, uint32_t* count,
                                                  VkSparseImageFormatProperties*)
{
   *count = 0;
}

void GetPhysicalDeviceSparseImageFormatProperties2(VkPhysicalDevice,
                                                   const VkPhysicalDeviceSparseImageFormatInfo2*,
                                                   uint32_t* count, VkSparseImageFormatProperties2*)
{
   *count = 0;
}

void GetImageSparseMemoryRequirements(VkDevice, VkImage, uint32_t* count,
                                      VkSparseImageMemoryRequirements*)
{
   *count = 0;
}

void GetImageSparseMemoryRequirements2(VkDevice, const VkImageSparseMemoryRequirementsInfo2*,
                                       uint32_t* count, VkSparseImageMemoryRequirements2*)
{
   *count = 0;
}

void GetDeviceImageSparseMemoryRequirements(VkDevice, const VkDeviceImageMemoryRequirements*,
                                            uint32_t* count, VkSparseImageMemoryRequirements2*)
{
   *count = 0;
}

} // namespace halfpipe::vulkan
