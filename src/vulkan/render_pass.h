#pragma once

#include "execution/device/image.h"
#include "vulkan/api.h"

namespace halfpipe::vulkan {

/// Attachments are numbers in the render pass, or VK_ATTACHMENT_UNUSED.
struct Subpass {
   /// A bit for each colour attachment in use.
   uint8_t color_mask() const;

   std::vector<uint32_t> colors;
   std::vector<uint32_t> resolves; ///< None, or one for each colour.
   uint32_t depth_stencil = VK_ATTACHMENT_UNUSED;
   uint32_t view_mask = 0;
   std::vector<uint32_t> first_used; ///< Those whose load operation it runs.
};

struct RenderPass {
   struct Attachment {
      VkImageAspectFlags cleared = 0;
      uint32_t view_mask = 0; ///< Of all the subpasses that use it.
   };

   RenderPass(Device&, const VkRenderPassCreateInfo& info);

   std::vector<Attachment> attachments;
   std::vector<Subpass> subpasses;
};

struct Framebuffer {
   Framebuffer(Device&, const VkFramebufferCreateInfo& info);

   /// A null view for VK_ATTACHMENT_UNUSED.
   device::ImageView view(uint32_t attachment) const;

   uint32_t width;
   uint32_t height;
   uint32_t layers;
   std::vector<device::ImageView> views;
};

} // namespace halfpipe::vulkan
