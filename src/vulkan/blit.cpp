// The commands that read an image's texels and write another's: blits and resolves.

#include "vulkan/command_buffer.h"
#include "vulkan/resources.h"

#include <cmath>

namespace halfpipe::vulkan {
namespace {

/// Maps one axis of the target to the source. Either range may run backwards.
struct Axis {
   Axis(const VkImageBlit& region, int32_t VkOffset3D::*axis)
      : from(region.srcOffsets[0].*axis), to(region.dstOffsets[0].*axis),
        begin(std::min(to, region.dstOffsets[1].*axis)),
        end(std::max(to, region.dstOffsets[1].*axis)),
        source_length(region.srcOffsets[1].*axis - from),
        target_length(region.dstOffsets[1].*axis - to)
   {
   }

   /// In texels, for the centre of the target's texel.
   double source_of(int32_t texel) const
   {
      return from + (texel + 0.5 - to) * source_length / target_length;
   }

   int32_t from, to;
   int32_t begin, end; ///< The target's texels.
   int32_t source_length, target_length;
};

using Point = std::array<double, 3>;

/// Depth and stencil stay in their own channels.
device::Texel nearest(const device::ImageView& view, const Point& point, int32_t layer)
{
   const auto [width, height, depth] = view.extent();
   const auto index = [](double at, uint32_t size) -> int32_t {
      return std::clamp(std::floor(at), 0.0, size - 1.0);
   };
   const device::TexelPosition position = {index(point[0], width), index(point[1], height),
                                           index(point[2], depth), layer};
   if (device::format_info(view.format).is_compressed())
      return device::load_texel(view, position);
   return device::unpack(device::format_info(view.format), device::texel_memory(view, position));
}

device::Texel filtered(const device::ImageView& view, const Point& point, int32_t layer)
{
   constexpr auto clamp = device::AddressMode::ClampToEdge;
   constexpr device::Sampler sampler = {.mag_filter = device::Filter::Linear,
                                        .address = {clamp, clamp, clamp}};
   const auto [width, height, depth] = view.extent();
   const device::Vec3 coordinates = {static_cast<float>(point[0] / width),
                                     static_cast<float>(point[1] / height),
                                     static_cast<float>(point[2] / depth)};
   return device::sample(view, sampler, {coordinates, layer}, 0);
}

void blit(const Image& target, const Image& source, const VkImageBlit& region, VkFilter filter)
{
   const device::ImageView to = target.view(region.dstSubresource);
   const device::ImageView from = source.view(region.srcSubresource);
   const auto read = filter == VK_FILTER_LINEAR ? filtered : nearest;
   const unsigned channels = channels_of(region.dstSubresource.aspectMask);
   const Axis xs(region, &VkOffset3D::x), ys(region, &VkOffset3D::y), zs(region, &VkOffset3D::z);

   const auto blit_row = [&](int32_t y, int32_t z, int32_t layer) {
      for (int32_t x = xs.begin; x < xs.end; ++x) {
         const Point point = {xs.source_of(x), ys.source_of(y), zs.source_of(z)};
         if (const device::Memory texel = device::texel_memory(to, {x, y, z, layer}); texel.size)
            device::pack(device::format_info(to.format), read(from, point, layer), texel, channels);
      }
   };
   for (uint32_t layer = 0; layer < std::min(to.layers, from.layers); ++layer) {
      for (int32_t z = zs.begin; z < zs.end; ++z) {
         for (int32_t y = ys.begin; y < ys.end; ++y)
            blit_row(y, z, layer);
      }
   }
}

/// One row of a layer, from `x` on, as an image of its own.
device::ImageView row_of(const device::ImageView& view, const device::TexelPosition& start,
                         uint32_t pixels)
{
   const device::Image& image = view.image;
   const device::Memory first = device::texel_memory(view, start);
   const device::Memory memory =
      first.size ? image.memory.slice(first.bytes - image.memory.bytes) : first;
   return device::ImageView::of(
      {.format = image.format, .extent = {pixels}, .samples = image.samples, .memory = memory});
}

/// The device resolves in place only, so each row is moved to the origin.
void resolve(const Image& target, const Image& source, const VkImageResolve& region)
{
   const device::ImageView to = target.view(region.dstSubresource);
   const device::ImageView from = source.view(region.srcSubresource);
   const auto row = [&](const device::ImageView& view, VkOffset3D at, int32_t y, int32_t layer) {
      return row_of(view, {at.x, at.y + y, at.z, layer}, region.extent.width);
   };
   for (uint32_t layer = 0; layer < from.layers; ++layer) {
      for (uint32_t y = 0; y < region.extent.height; ++y)
         device::resolve(row(to, region.dstOffset, y, layer),
                         row(from, region.srcOffset, y, layer));
   }
}

} // namespace

void CmdBlitImage(VkCommandBuffer commands, VkImage source, VkImageLayout, VkImage target,
                  VkImageLayout, uint32_t count, const VkImageBlit* regions, VkFilter filter)
{
   for (const VkImageBlit& region : std::span(regions, count))
      commands->record([=](Execution&) { blit(*target, *source, region, filter); });
}

void CmdResolveImage(VkCommandBuffer commands, VkImage source, VkImageLayout, VkImage target,
                     VkImageLayout, uint32_t count, const VkImageResolve* regions)
{
   for (const VkImageResolve& region : std::span(regions, count))
      commands->record([=](Execution&) { resolve(*target, *source, region); });
}

void CmdBlitImage2(VkCommandBuffer commands, const VkBlitImageInfo2* info)
{
   for (const VkImageBlit2& r : std::span(info->pRegions, info->regionCount)) {
      const VkImageBlit region = {r.srcSubresource,
                                  {r.srcOffsets[0], r.srcOffsets[1]},
                                  r.dstSubresource,
                                  {r.dstOffsets[0], r.dstOffsets[1]}};
      CmdBlitImage(commands, info->srcImage, info->srcImageLayout, info->dstImage,
                   info->dstImageLayout, 1, &region, info->filter);
   }
}

void CmdResolveImage2(VkCommandBuffer commands, const VkResolveImageInfo2* info)
{
   for (const VkImageResolve2& r : std::span(info->pRegions, info->regionCount)) {
      const VkImageResolve region = {r.srcSubresource, r.srcOffset, r.dstSubresource, r.dstOffset,
                                     r.extent};
      CmdResolveImage(commands, info->srcImage, info->srcImageLayout, info->dstImage,
                      info->dstImageLayout, 1, &region);
   }
}

} // namespace halfpipe::vulkan
