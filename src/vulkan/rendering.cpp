#include "vulkan/rendering.h"

#include "util/bits.h"
#include "vulkan/command_buffer.h"
#include "vulkan/resources.h"

namespace halfpipe::vulkan {
namespace {

/// Calls `visit` with the number of each view, or without multiview, of each layer in the range.
template <typename Visit>
void for_each_layer(uint32_t view_mask, uint32_t first, uint32_t count, Visit visit)
{
   for_each_bit(view_mask, visit);
   for (uint32_t i = 0; !view_mask && i < count; ++i)
      visit(first + i);
}

device::ImageView one_layer(device::ImageView view, uint32_t layer)
{
   view.base_layer += layer;
   view.layers = 1;
   return view;
}

void clear_attachment(const Rendering& rendering, const VkClearAttachment& attachment,
                      const VkClearRect& rect)
{
   const device::ImageView& view = attachment.aspectMask & VK_IMAGE_ASPECT_COLOR_BIT
                                      ? rendering.targets.colors.at(attachment.colorAttachment)
                                      : rendering.targets.depth_stencil;
   VkImageAspectFlags aspects = attachment.aspectMask;
   if (!rendering.has_depth)
      aspects &= ~VK_IMAGE_ASPECT_DEPTH_BIT;
   if (!rendering.has_stencil)
      aspects &= ~VK_IMAGE_ASPECT_STENCIL_BIT;
   for_each_layer(rendering.view_mask, rect.baseArrayLayer, rect.layerCount, [&](uint32_t layer) {
      clear(one_layer(view, layer), aspects, attachment.clearValue, to_rect(rect.rect));
   });
}

struct Clear {
   device::ImageView view;
   VkImageAspectFlags aspects;
   VkClearValue value;
};

/// A VkRenderingInfo, without the application's pointers.
class DynamicRendering {
public:
   explicit DynamicRendering(const VkRenderingInfo& info) : flags_(info.flags)
   {
      const device::Rect area = to_rect(info.renderArea);
      rendering_ = {area,
                    info.viewMask,
                    {.width = static_cast<uint32_t>(area.right()),
                     .height = static_cast<uint32_t>(area.bottom()),
                     .layers = info.viewMask ? 1 : info.layerCount}};
      for (uint32_t i = 0; i < info.colorAttachmentCount; ++i)
         attach(&info.pColorAttachments[i], VK_IMAGE_ASPECT_COLOR_BIT,
                rendering_.targets.colors.at(i));
      device::ImageView& depth_stencil = rendering_.targets.depth_stencil;
      rendering_.has_depth =
         attach(info.pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT, depth_stencil);
      rendering_.has_stencil =
         attach(info.pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT, depth_stencil);
   }

   void operator()(Execution& run) const
   {
      run.rendering = rendering_;
      for (const auto& [view, aspects, value] : clears_)
         rendering_.clear_on_load(view, aspects, value, rendering_.view_mask);
   }

private:
   /// Returns whether there is an attachment.
   bool attach(const VkRenderingAttachmentInfo* info, VkImageAspectFlags aspect,
               device::ImageView& target)
   {
      if (!info || !info->imageView)
         return false;
      target = info->imageView->view;
      if (info->loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR && !(flags_ & VK_RENDERING_RESUMING_BIT))
         clears_.push_back({target, aspect, info->clearValue});
      if (info->resolveMode && info->resolveImageView && !(flags_ & VK_RENDERING_SUSPENDING_BIT))
         rendering_.resolves.push_back({info->resolveImageView->view, target, aspect});
      return true;
   }

   VkRenderingFlags flags_;
   Rendering rendering_;
   std::vector<Clear> clears_;
};

} // namespace

void Rendering::clear_on_load(const device::ImageView& view, VkImageAspectFlags aspects,
                              const VkClearValue& value, uint32_t views) const
{
   for_each_layer(views, 0, targets.layers,
                  [&](uint32_t layer) { clear(one_layer(view, layer), aspects, value, area); });
}

void Rendering::end()
{
   for (const Resolve& resolve : resolves) {
      for_each_layer(view_mask, 0, targets.layers, [&](uint32_t layer) {
         device::resolve(one_layer(resolve.to, layer), one_layer(resolve.from, layer), area,
                         channels_of(resolve.aspects));
      });
   }
   *this = {};
}

AttachmentUse attachment_use(const VkGraphicsPipelineCreateInfo& info)
{
   AttachmentUse use;
   if (info.renderPass) {
      const Subpass& subpass = info.renderPass->subpasses.at(info.subpass);
      use = {subpass.view_mask, 0, subpass.depth_stencil != VK_ATTACHMENT_UNUSED};
      for (size_t i = 0; i < subpass.colors.size(); ++i)
         use.colors |= (subpass.colors[i] != VK_ATTACHMENT_UNUSED) << i;
   } else if (const auto* formats = find_chained<VkPipelineRenderingCreateInfo>(info.pNext)) {
      use = {formats->viewMask, 0,
             formats->depthAttachmentFormat || formats->stencilAttachmentFormat};
      for (uint32_t i = 0; i < formats->colorAttachmentCount; ++i)
         use.colors |= (formats->pColorAttachmentFormats[i] != VK_FORMAT_UNDEFINED) << i;
   }
   return use;
}

void GetRenderingAreaGranularityKHR(VkDevice, const VkRenderingAreaInfoKHR*, VkExtent2D* out)
{
   *out = {1, 1};
}

void CmdBeginRendering(VkCommandBuffer commands, const VkRenderingInfo* info)
{
   commands->record(DynamicRendering(*info));
}

void CmdEndRendering(VkCommandBuffer commands)
{
   commands->record([](Execution& run) { run.rendering.end(); });
}

void CmdClearAttachments(VkCommandBuffer commands, uint32_t count,
                         const VkClearAttachment* attachments, uint32_t rect_count,
                         const VkClearRect* rects)
{
   for (const VkClearAttachment& attachment : std::span(attachments, count)) {
      for (const VkClearRect& rect : std::span(rects, rect_count)) {
         commands->record([=](Execution& run) {
            if (!run.fails_condition)
               clear_attachment(run.rendering, attachment, rect);
         });
      }
   }
}

} // namespace halfpipe::vulkan
