// The physical device's name and limits: the simulated GPU's where they bind the compiler.

#include "execution/device/stage_io.h"
#include "halfpipe/version.h"
#include "util/format.h"
#include "vulkan/cache_entry.h"
#include "vulkan/device_limits.h"
#include "vulkan/instance.h"

namespace halfpipe::vulkan {
namespace {

constexpr uint32_t max_dynamic_buffers = 16;
constexpr uint32_t max_input_attachments = 8;
/// Position takes the rest of the 128 slots.
constexpr uint32_t max_varying_components = 124;

constexpr VkPhysicalDeviceLimits limits = {
   .maxImageDimension1D = max_image_extent,
   .maxImageDimension2D = max_image_extent,
   .maxImageDimension3D = max_3d_image_extent,
   .maxImageDimensionCube = max_image_extent,
   .maxImageArrayLayers = max_image_layers,
   .maxTexelBufferElements = 1 << 27,
   .maxUniformBufferRange = 1 << 16,
   .maxStorageBufferRange = 1 << 27,
   .maxPushConstantsSize = max_push_constant_bytes,
   .maxMemoryAllocationCount = 1 << 15,
   .maxSamplerAllocationCount = 1 << 16,
   .bufferImageGranularity = 1,
   .maxPerStageDescriptorSamplers = max_descriptors,
   .maxPerStageDescriptorUniformBuffers = max_descriptors,
   .maxPerStageDescriptorStorageBuffers = max_descriptors,
   .maxPerStageDescriptorSampledImages = max_descriptors,
   .maxPerStageDescriptorStorageImages = max_descriptors,
   .maxPerStageDescriptorInputAttachments = max_input_attachments,
   .maxPerStageResources = max_descriptors,
   .maxDescriptorSetSamplers = max_descriptors,
   .maxDescriptorSetUniformBuffers = max_descriptors,
   .maxDescriptorSetUniformBuffersDynamic = max_dynamic_buffers,
   .maxDescriptorSetStorageBuffers = max_descriptors,
   .maxDescriptorSetStorageBuffersDynamic = max_dynamic_buffers,
   .maxDescriptorSetSampledImages = max_descriptors,
   .maxDescriptorSetStorageImages = max_descriptors,
   .maxDescriptorSetInputAttachments = max_input_attachments,
   .maxVertexInputAttributes = device::max_attributes,
   .maxVertexInputBindings = max_vertex_buffers,
   .maxVertexInputAttributeOffset = 4095,
   .maxVertexInputBindingStride = 2048,
   .maxVertexOutputComponents = max_varying_components,
   .maxFragmentInputComponents = max_varying_components,
   .maxFragmentOutputAttachments = device::max_color_attachments,
   .maxFragmentDualSrcAttachments = 1,
   .maxFragmentCombinedOutputResources = max_descriptors,
   .maxComputeSharedMemorySize = 32768,
   .maxComputeWorkGroupCount = {65535, 65535, 65535},
   .maxComputeWorkGroupInvocations = 1024,
   .maxComputeWorkGroupSize = {1024, 1024, 1024},
   .subPixelPrecisionBits = 8,
   .subTexelPrecisionBits = 8,
   .mipmapPrecisionBits = 8,
   .maxDrawIndexedIndexValue = UINT32_MAX,
   .maxDrawIndirectCount = UINT32_MAX,
   .maxSamplerLodBias = 15,
   .maxSamplerAnisotropy = 1,
   .maxViewports = max_viewports,
   .maxViewportDimensions = {max_image_extent, max_image_extent},
   .viewportBoundsRange = {-32768, 32767},
   .viewportSubPixelBits = 8,
   .minMemoryMapAlignment = memory_alignment,
   .minTexelBufferOffsetAlignment = memory_alignment,
   .minUniformBufferOffsetAlignment = memory_alignment,
   .minStorageBufferOffsetAlignment = memory_alignment,
   .minTexelOffset = -16,
   .maxTexelOffset = 15,
   .minTexelGatherOffset = -32,
   .maxTexelGatherOffset = 31,
   .minInterpolationOffset = -0.5,
   .maxInterpolationOffset = 0.4375,
   .subPixelInterpolationOffsetBits = 4,
   .maxFramebufferWidth = max_image_extent,
   .maxFramebufferHeight = max_image_extent,
   .maxFramebufferLayers = max_image_layers,
   .framebufferColorSampleCounts = sample_counts,
   .framebufferDepthSampleCounts = sample_counts,
   .framebufferStencilSampleCounts = sample_counts,
   .framebufferNoAttachmentsSampleCounts = sample_counts,
   .maxColorAttachments = device::max_color_attachments,
   .sampledImageColorSampleCounts = sample_counts,
   .sampledImageIntegerSampleCounts = sample_counts,
   .sampledImageDepthSampleCounts = sample_counts,
   .sampledImageStencilSampleCounts = sample_counts,
   .storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT,
   .maxSampleMaskWords = 1,
   .timestampComputeAndGraphics = true,
   .timestampPeriod = 1,
   .maxClipDistances = device::max_distances,
   .maxCullDistances = device::max_distances,
   .maxCombinedClipAndCullDistances = device::max_distances,
   .discreteQueuePriorities = 2,
   .pointSizeRange = {1, 4092},
   .lineWidthRange = {1, 127.5},
   .pointSizeGranularity = 0.0625,
   .lineWidthGranularity = 0.5,
   .standardSampleLocations = true,
   .optimalBufferCopyOffsetAlignment = 1,
   .optimalBufferCopyRowPitchAlignment = 1,
   .nonCoherentAtomSize = 1,
};

VkPhysicalDeviceSubgroupProperties subgroups_of(const isa::GpuInfo& gpu)
{
   constexpr VkSubgroupFeatureFlags on_all =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT;
   constexpr VkSubgroupFeatureFlags with_shuffles =
      VK_SUBGROUP_FEATURE_QUAD_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
      VK_SUBGROUP_FEATURE_CLUSTERED_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT |
      VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;
   // Only a compute shader can find its place in a subgroup without getfiberid.
   VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT;
   if (gpu.has_getfiberid)
      stages |= VK_SHADER_STAGE_FRAGMENT_BIT;
   return {.subgroupSize = 2 * gpu.base_wave_size,
           .supportedStages = stages,
           .supportedOperations = on_all | (gpu.has_subgroup_shuffles ? with_shuffles : 0)};
}

/// The ALU rounds to nearest even and flushes denormals, and has no other mode.
constexpr VkPhysicalDeviceFloatControlsProperties float_controls = {
   .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
   .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
   .shaderSignedZeroInfNanPreserveFloat16 = true,
   .shaderSignedZeroInfNanPreserveFloat32 = true,
   .shaderDenormFlushToZeroFloat16 = true,
   .shaderDenormFlushToZeroFloat32 = true,
   .shaderRoundingModeRTEFloat16 = true,
   .shaderRoundingModeRTEFloat32 = true,
};

constexpr VkPhysicalDeviceDescriptorIndexingProperties descriptor_indexing = {
   .maxUpdateAfterBindDescriptorsInAllPools = UINT32_MAX,
   .robustBufferAccessUpdateAfterBind = true,
   .maxPerStageDescriptorUpdateAfterBindSamplers = max_descriptors,
   .maxPerStageDescriptorUpdateAfterBindUniformBuffers = max_descriptors,
   .maxPerStageDescriptorUpdateAfterBindStorageBuffers = max_descriptors,
   .maxPerStageDescriptorUpdateAfterBindSampledImages = max_descriptors,
   .maxPerStageDescriptorUpdateAfterBindStorageImages = max_descriptors,
   .maxPerStageDescriptorUpdateAfterBindInputAttachments = max_input_attachments,
   .maxPerStageUpdateAfterBindResources = max_descriptors,
   .maxDescriptorSetUpdateAfterBindSamplers = max_descriptors,
   .maxDescriptorSetUpdateAfterBindUniformBuffers = max_descriptors,
   .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = max_dynamic_buffers,
   .maxDescriptorSetUpdateAfterBindStorageBuffers = max_descriptors,
   .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = max_dynamic_buffers,
   .maxDescriptorSetUpdateAfterBindSampledImages = max_descriptors,
   .maxDescriptorSetUpdateAfterBindStorageImages = max_descriptors,
   .maxDescriptorSetUpdateAfterBindInputAttachments = max_input_attachments,
};

/// Overwrites the structure of this type, if the chain has one.
template <typename T>
void answer(void* chain, T value)
{
   if (T* found = find_chained<T>(chain)) {
      value.sType = found->sType;
      value.pNext = found->pNext;
      *found = value;
   }
}

} // namespace

void GetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* out)
{
   *out = {.apiVersion = api_version,
           .driverVersion = VK_MAKE_API_VERSION(0, HALFPIPE_VERSION_MAJOR, HALFPIPE_VERSION_MINOR,
                                                HALFPIPE_VERSION_PATCH),
           .vendorID = vendor_id,
           .deviceID = device->id(),
           .deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU,
           .limits = limits};
   fmt::format("halfpipe (simulated {}, not conformant)", device->gpu.product_name)
      .copy(out->deviceName, sizeof out->deviceName - 1);
   out->limits.maxBoundDescriptorSets = device->gpu.descriptor_tables - 1;
   std::ranges::copy(build_digest(), out->pipelineCacheUUID);
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* out)
{
   GetPhysicalDeviceProperties(device, &out->properties);

   VkPhysicalDeviceIDProperties ids{};
   std::ranges::copy(fmt::format("halfpipe {}", device->gpu.name), ids.deviceUUID);
   std::ranges::copy(build_digest(), ids.driverUUID);
   answer(out, ids);
   answer(out, subgroups_of(device->gpu));
   answer(out, float_controls);
   answer(out, descriptor_indexing);
   answer<VkPhysicalDeviceMaintenance3Properties>(
      out, {.maxPerSetDescriptors = max_descriptors, .maxMemoryAllocationSize = heap_bytes});
   answer<VkPhysicalDeviceMultiviewProperties>(
      out, {.maxMultiviewViewCount = 16, .maxMultiviewInstanceIndex = INT32_MAX});
   answer<VkPhysicalDevicePointClippingProperties>(
      out, {.pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES});
   answer<VkPhysicalDeviceProtectedMemoryProperties>(out, {.protectedNoFault = false});
}

} // namespace halfpipe::vulkan
