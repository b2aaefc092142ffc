// The commands that move or fill bytes without converting them, and clears of images.

#include "util/bits.h"
#include "vulkan/command_buffer.h"
#include "vulkan/resources.h"

namespace halfpipe::vulkan {
namespace {

/// A box of texels, or of compressed blocks, in memory. Slices are the layers of an array, or the
/// depths of a 3D image.
struct Box {
   device::Memory memory; ///< From the first byte to be copied.
   uint64_t texel_stride;
   uint64_t row_stride;
   uint64_t slice_stride;
   uint32_t bytes; ///< How many of each texel are copied.
};

Box box_in_image(const Image& owner, const VkImageSubresourceLayers& part, const VkOffset3D& at)
{
   const device::Image& image = owner.image;
   const device::FormatInfo& format = device::format_info(image.format);
   const device::Extent extent = image.level_blocks(part.mipLevel);
   Box box = {.texel_stride = uint64_t{format.bytes} * image.samples};
   box.row_stride = box.texel_stride * extent.width;
   box.slice_stride = box.row_stride * extent.height;
   box.bytes = format.bytes;

   uint64_t offset = image.offset_of(part.mipLevel, part.baseArrayLayer) + at.z * box.slice_stride +
                     at.y / format.block_height * box.row_stride +
                     at.x / format.block_width * box.texel_stride;
   if (const unsigned channels = channels_of(part.aspectMask); std::has_single_bit(channels)) {
      const device::Channel channel = format.channels[std::countr_zero(channels)];
      offset += channel.offset / 8;
      box.bytes = channel.bits / 8;
   }
   box.texel_stride = format.bytes; // A row has all the samples of each pixel.
   box.memory = image.memory.slice(offset);
   return box;
}

/// In blocks and slices. Either at most one of the depth and the layers is above 1, or they are
/// equal.
VkExtent3D size_of(const Image& image, const VkImageSubresourceLayers& part, VkExtent3D extent)
{
   const device::FormatInfo& format = device::format_info(image.image.format);
   return {div_round_up(extent.width, format.block_width) * image.image.samples,
           div_round_up(extent.height, format.block_height),
           std::max(extent.depth, image.view(part).layers)};
}

/// A buffer holds one aspect, and pads 24 bits of depth to 32.
template <typename Region>
Box box_in_buffer(const Buffer& buffer, const Image& image, const Region& region, uint32_t bytes)
{
   const auto [width, height, depth] =
      size_of(image, region.imageSubresource,
              {std::max(region.bufferRowLength, region.imageExtent.width),
               std::max(region.bufferImageHeight, region.imageExtent.height)});
   const uint64_t texel = std::bit_ceil(bytes);
   return {buffer.memory.slice(region.bufferOffset), texel, texel * width, texel * width * height,
           bytes};
}

void record_copy(CommandBuffer& commands, const Box& to, const Box& from, VkExtent3D size)
{
   const bool rows_are_dense = to.texel_stride == from.bytes && from.texel_stride == from.bytes;
   const uint64_t run = uint64_t{from.bytes} * (rows_are_dense ? std::exchange(size.width, 1) : 1);
   commands.record([=](Execution&) {
      const auto bytes_at = [&](const Box& box, uint32_t x, uint32_t y, uint32_t z) {
         return box.memory.slice(z * box.slice_stride + y * box.row_stride + x * box.texel_stride,
                                 run);
      };
      for (uint32_t z = 0; z < size.depth; ++z) {
         for (uint32_t y = 0; y < size.height; ++y) {
            for (uint32_t x = 0; x < size.width; ++x)
               device::copy(bytes_at(to, x, y, z), bytes_at(from, x, y, z));
         }
      }
   });
}

// The regions of Vulkan 1.0 and 1.3 have the same members.

template <typename Region>
void copy_buffer(CommandBuffer& commands, const Buffer& target, const Buffer& source,
                 std::span<const Region> regions)
{
   for (const Region& region : regions) {
      const device::Memory to = target.memory.slice(region.dstOffset);
      const device::Memory from = source.memory.slice(region.srcOffset, region.size);
      commands.record([=](Execution&) { device::copy(to, from); });
   }
}

template <typename Region>
void copy_image(CommandBuffer& commands, const Image& target, const Image& source,
                std::span<const Region> regions)
{
   for (const Region& region : regions) {
      record_copy(commands, box_in_image(target, region.dstSubresource, region.dstOffset),
                  box_in_image(source, region.srcSubresource, region.srcOffset),
                  size_of(source, region.srcSubresource, region.extent));
   }
}

enum class Direction : uint8_t { ToImage, ToBuffer };

template <typename Region>
void copy_between(CommandBuffer& commands, const Buffer& buffer, const Image& image,
                  Direction direction, std::span<const Region> regions)
{
   for (const Region& region : regions) {
      Box to = box_in_image(image, region.imageSubresource, region.imageOffset);
      Box from = box_in_buffer(buffer, image, region, to.bytes);
      if (direction == Direction::ToBuffer)
         std::swap(to, from);
      record_copy(commands, to, from, size_of(image, region.imageSubresource, region.imageExtent));
   }
}

void record_clear(CommandBuffer& commands, const Image& image, const VkClearValue& value,
                  std::span<const VkImageSubresourceRange> ranges)
{
   for (const VkImageSubresourceRange& range : ranges) {
      const device::ImageView view = image.view(range);
      commands.record([=](Execution&) { clear(view, range.aspectMask, value); });
   }
}

} // namespace

void CmdCopyBuffer(VkCommandBuffer commands, VkBuffer source, VkBuffer target, uint32_t count,
                   const VkBufferCopy* regions)
{
   copy_buffer(*commands, *target, *source, std::span(regions, count));
}

void CmdCopyBuffer2(VkCommandBuffer commands, const VkCopyBufferInfo2* info)
{
   copy_buffer(*commands, *info->dstBuffer, *info->srcBuffer,
               std::span(info->pRegions, info->regionCount));
}

void CmdUpdateBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                     VkDeviceSize size, const void* data)
{
   const device::Memory to = buffer->memory.slice(offset, size);
   commands->record([to, bytes = copy_of(static_cast<const uint8_t*>(data), to.size)](Execution&) {
      std::ranges::copy(bytes, to.bytes);
   });
}

void CmdFillBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                   VkDeviceSize size, uint32_t word)
{
   commands->record([word, to = buffer->memory.slice(offset, size)](Execution&) {
      for (uint64_t at = 0; to.contains(at, 4); at += 4)
         to.store(at, 4, word);
   });
}

void CmdCopyImage(VkCommandBuffer commands, VkImage source, VkImageLayout, VkImage target,
                  VkImageLayout, uint32_t count, const VkImageCopy* regions)
{
   copy_image(*commands, *target, *source, std::span(regions, count));
}

void CmdCopyImage2(VkCommandBuffer commands, const VkCopyImageInfo2* info)
{
   copy_image(*commands, *info->dstImage, *info->srcImage,
              std::span(info->pRegions, info->regionCount));
}

void CmdCopyBufferToImage(VkCommandBuffer commands, VkBuffer buffer, VkImage image, VkImageLayout,
                          uint32_t count, const VkBufferImageCopy* regions)
{
   copy_between(*commands, *buffer, *image, Direction::ToImage, std::span(regions, count));
}

void CmdCopyBufferToImage2(VkCommandBuffer commands, const VkCopyBufferToImageInfo2* info)
{
   copy_between(*commands, *info->srcBuffer, *info->dstImage, Direction::ToImage,
                std::span(info->pRegions, info->regionCount));
}

void CmdCopyImageToBuffer(VkCommandBuffer commands, VkImage image, VkImageLayout, VkBuffer buffer,
                          uint32_t count, const VkBufferImageCopy* regions)
{
   copy_between(*commands, *buffer, *image, Direction::ToBuffer, std::span(regions, count));
}

void CmdCopyImageToBuffer2(VkCommandBuffer commands, const VkCopyImageToBufferInfo2* info)
{
   copy_between(*commands, *info->dstBuffer, *info->srcImage, Direction::ToBuffer,
                std::span(info->pRegions, info->regionCount));
}

void CmdClearColorImage(VkCommandBuffer commands, VkImage image, VkImageLayout,
                        const VkClearColorValue* color, uint32_t count,
                        const VkImageSubresourceRange* ranges)
{
   record_clear(*commands, *image, {.color = *color}, {ranges, count});
}

void CmdClearDepthStencilImage(VkCommandBuffer commands, VkImage image, VkImageLayout,
                               const VkClearDepthStencilValue* value, uint32_t count,
                               const VkImageSubresourceRange* ranges)
{
   record_clear(*commands, *image, {.depthStencil = *value}, {ranges, count});
}

} // namespace halfpipe::vulkan
