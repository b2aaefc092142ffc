// The commands that move or fill bytes without converting them, and clears of images.

#include "vulkan/command_buffer.h"
#include "vulkan/resources.h"

namespace halfpipe::vulkan {
namespace {

/// A box of texels in memory. Slices are the layers of an array, or the depths of a 3D image.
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
   const device::Extent extent = image.level_extent(part.mipLevel);
   Box box = {.texel_stride = uint64_t{format.bytes} * image.samples};
   box.row_stride = box.texel_stride * extent.width;
   box.slice_stride = box.row_stride * extent.height;
   box.bytes = format.bytes;

   uint64_t offset = image.offset_of(part.mipLevel, part.baseArrayLayer) + at.z * box.slice_stride +
                     at.y * box.row_stride + at.x * box.texel_stride;
   if (const unsigned channels = channels_of(part.aspectMask); std::has_single_bit(channels)) {
      const device::Channel channel = format.channels[std::countr_zero(channels)];
      offset += channel.offset / 8;
      box.bytes = channel.bits / 8;
   }
   box.texel_stride = format.bytes; // A row has all the samples of each pixel.
   box.memory = image.memory.slice(offset);
   return box;
}

/// A buffer holds one aspect, and pads 24 bits of depth to 32.
Box box_in_buffer(const Buffer& buffer, const VkBufferImageCopy& region, uint32_t bytes)
{
   const uint64_t width = std::max(region.bufferRowLength, region.imageExtent.width);
   const uint64_t height = std::max(region.bufferImageHeight, region.imageExtent.height);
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

/// The layers of an array and the depth of a 3D image both count as slices. Either at most one of
/// the two is above 1, or they are equal.
VkExtent3D with_layers(VkExtent3D extent, uint32_t layers)
{
   return {extent.width, extent.height, std::max(extent.depth, layers)};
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
   for (const VkBufferCopy& region : std::span(regions, count)) {
      const device::Memory to = target->memory.slice(region.dstOffset);
      const device::Memory from = source->memory.slice(region.srcOffset, region.size);
      commands->record([=](Execution&) { device::copy(to, from); });
   }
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
   for (const VkImageCopy& region : std::span(regions, count)) {
      VkExtent3D size = with_layers(region.extent, region.srcSubresource.layerCount);
      size.width *= source->image.samples;
      record_copy(*commands, box_in_image(*target, region.dstSubresource, region.dstOffset),
                  box_in_image(*source, region.srcSubresource, region.srcOffset), size);
   }
}

void CmdCopyBufferToImage(VkCommandBuffer commands, VkBuffer buffer, VkImage image, VkImageLayout,
                          uint32_t count, const VkBufferImageCopy* regions)
{
   for (const VkBufferImageCopy& region : std::span(regions, count)) {
      const Box box = box_in_image(*image, region.imageSubresource, region.imageOffset);
      record_copy(*commands, box, box_in_buffer(*buffer, region, box.bytes),
                  with_layers(region.imageExtent, region.imageSubresource.layerCount));
   }
}

void CmdCopyImageToBuffer(VkCommandBuffer commands, VkImage image, VkImageLayout, VkBuffer buffer,
                          uint32_t count, const VkBufferImageCopy* regions)
{
   for (const VkBufferImageCopy& region : std::span(regions, count)) {
      const Box box = box_in_image(*image, region.imageSubresource, region.imageOffset);
      record_copy(*commands, box_in_buffer(*buffer, region, box.bytes), box,
                  with_layers(region.imageExtent, region.imageSubresource.layerCount));
   }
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
