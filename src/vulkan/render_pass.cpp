// Render passes. The device draws straight to memory, so of the load and store operations only
// clears and resolves are work.

#include "vulkan/render_pass.h"

#include "util/bits.h"
#include "vulkan/command_buffer.h"
#include "vulkan/resources.h"

namespace halfpipe::vulkan {
namespace {

std::vector<uint32_t> numbers(const VkAttachmentReference* references, uint32_t count)
{
   std::vector<uint32_t> result(references ? count : 0);
   for (size_t i = 0; i < result.size(); ++i)
      result[i] = references[i].attachment;
   return result;
}

VkImageAspectFlags cleared_aspects(const VkAttachmentDescription& attachment)
{
   const device::FormatInfo& format = device::format_info(to_format(attachment.format));
   VkImageAspectFlags aspects = 0;
   if (attachment.loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR && format.has_depth)
      aspects = VK_IMAGE_ASPECT_DEPTH_BIT;
   else if (attachment.loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR && !format.has_stencil)
      aspects = VK_IMAGE_ASPECT_COLOR_BIT;
   if (attachment.stencilLoadOp == VK_ATTACHMENT_LOAD_OP_CLEAR && format.has_stencil)
      aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
   return aspects;
}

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

void begin_subpass(RenderPassInstance& instance)
{
   const Subpass& subpass = instance.pass->subpasses.at(instance.subpass);
   const Framebuffer& framebuffer = *instance.framebuffer;
   instance.view_mask = subpass.view_mask;
   instance.targets = {.width = framebuffer.width,
                       .height = framebuffer.height,
                       .layers = framebuffer.layers,
                       .depth_stencil = framebuffer.view(subpass.depth_stencil)};
   for (size_t i = 0; i < subpass.colors.size(); ++i)
      instance.targets.colors.at(i) = framebuffer.view(subpass.colors[i]);

   for (const uint32_t number : subpass.first_used) {
      const RenderPass::Attachment& attachment = instance.pass->attachments[number];
      if (!attachment.cleared)
         continue;
      for_each_layer(attachment.view_mask, 0, framebuffer.layers, [&](uint32_t layer) {
         clear(one_layer(framebuffer.view(number), layer), attachment.cleared,
               instance.clear_values.at(number), instance.area);
      });
   }
}

void end_subpass(const RenderPassInstance& instance)
{
   const Subpass& subpass = instance.pass->subpasses.at(instance.subpass);
   for (size_t i = 0; i < subpass.resolves.size(); ++i) {
      const device::ImageView to = instance.framebuffer->view(subpass.resolves[i]);
      if (!to)
         continue;
      for_each_layer(subpass.view_mask, 0, instance.targets.layers, [&](uint32_t layer) {
         device::resolve(one_layer(to, layer), one_layer(instance.targets.colors[i], layer),
                         instance.area);
      });
   }
}

void clear_attachment(const RenderPassInstance& instance, const VkClearAttachment& attachment,
                      const VkClearRect& rect)
{
   const device::ImageView& view = attachment.aspectMask & VK_IMAGE_ASPECT_COLOR_BIT
                                      ? instance.targets.colors.at(attachment.colorAttachment)
                                      : instance.targets.depth_stencil;
   for_each_layer(instance.view_mask, rect.baseArrayLayer, rect.layerCount, [&](uint32_t layer) {
      clear(one_layer(view, layer), attachment.aspectMask, attachment.clearValue,
            to_rect(rect.rect));
   });
}

} // namespace

uint8_t Subpass::color_mask() const
{
   uint8_t mask = 0;
   for (size_t i = 0; i < colors.size(); ++i)
      mask |= (colors[i] != VK_ATTACHMENT_UNUSED) << i;
   return mask;
}

RenderPass::RenderPass(Device&, const VkRenderPassCreateInfo& info)
{
   for (const auto& attachment : std::span(info.pAttachments, info.attachmentCount))
      attachments.push_back({cleared_aspects(attachment)});

   const auto* multiview = find_chained<VkRenderPassMultiviewCreateInfo>(info.pNext);
   std::vector<bool> used(attachments.size());
   for (uint32_t i = 0; i < info.subpassCount; ++i) {
      const VkSubpassDescription& given = info.pSubpasses[i];
      Subpass& subpass = subpasses.emplace_back();
      subpass.colors = numbers(given.pColorAttachments, given.colorAttachmentCount);
      subpass.resolves = numbers(given.pResolveAttachments, given.colorAttachmentCount);
      if (given.pDepthStencilAttachment)
         subpass.depth_stencil = given.pDepthStencilAttachment->attachment;
      if (multiview && multiview->subpassCount)
         subpass.view_mask = multiview->pViewMasks[i];

      const auto use = [&](uint32_t number) {
         if (number == VK_ATTACHMENT_UNUSED)
            return;
         attachments.at(number).view_mask |= subpass.view_mask;
         if (!used[number])
            subpass.first_used.push_back(number);
         used[number] = true;
      };
      std::ranges::for_each(numbers(given.pInputAttachments, given.inputAttachmentCount), use);
      std::ranges::for_each(subpass.colors, use);
      std::ranges::for_each(subpass.resolves, use);
      use(subpass.depth_stencil);
   }
}

Framebuffer::Framebuffer(Device&, const VkFramebufferCreateInfo& info)
   : width(info.width), height(info.height), layers(info.layers)
{
   for (const ImageView* attachment : std::span(info.pAttachments, info.attachmentCount))
      views.push_back(attachment->view);
}

device::ImageView Framebuffer::view(uint32_t attachment) const
{
   return attachment == VK_ATTACHMENT_UNUSED ? device::ImageView{} : views.at(attachment);
}

void GetRenderAreaGranularity(VkDevice, VkRenderPass, VkExtent2D* out)
{
   *out = {1, 1};
}

void CmdBeginRenderPass(VkCommandBuffer commands, const VkRenderPassBeginInfo* info,
                        VkSubpassContents)
{
   const RenderPassInstance instance = {info->renderPass, info->framebuffer,
                                        to_rect(info->renderArea),
                                        copy_of(info->pClearValues, info->clearValueCount)};
   commands->record([=](Execution& run) { begin_subpass(run.rendering = instance); });
}

void CmdNextSubpass(VkCommandBuffer commands, VkSubpassContents)
{
   commands->record([](Execution& run) {
      end_subpass(run.rendering);
      ++run.rendering.subpass;
      begin_subpass(run.rendering);
   });
}

void CmdEndRenderPass(VkCommandBuffer commands)
{
   commands->record([](Execution& run) {
      end_subpass(run.rendering);
      run.rendering = {};
   });
}

void CmdClearAttachments(VkCommandBuffer commands, uint32_t count,
                         const VkClearAttachment* attachments, uint32_t rect_count,
                         const VkClearRect* rects)
{
   for (const VkClearAttachment& attachment : std::span(attachments, count)) {
      for (const VkClearRect& rect : std::span(rects, rect_count))
         commands->record(
            [=](Execution& run) { clear_attachment(run.rendering, attachment, rect); });
   }
}

} // namespace halfpipe::vulkan
