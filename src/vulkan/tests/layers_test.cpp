// Input attachments in a framebuffer with several layers or views.

#include "vulkan/tests/commands_fixture.h"

namespace halfpipe::test {
namespace {

/// The first subpass draws 10 and 11 into two layers, and the second copies them.
class Layers : public Commands {
protected:
   /// `choose` is the vertex shader's statement that sets `layer`.
   Words copied(const std::string& choose, uint32_t view_mask)
   {
      constexpr VkImageUsageFlags color = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
      constexpr VkSampleCountFlagBits one = VK_SAMPLE_COUNT_1_BIT;
      const Image first =
         image(VK_FORMAT_R32_UINT, 1, 1, color | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, one, 2);
      const Image second = image(VK_FORMAT_R32_UINT, 1, 1, color, one, 2);
      const VkSubpassDescription copying = {.inputAttachmentCount = 1,
                                            .pInputAttachments = attachment,
                                            .colorAttachmentCount = 1,
                                            .pColorAttachments = attachment + 1};
      const Pass two = pass({first, second}, {color_only, copying}, view_mask);
      const Layout input =
         layout({{VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, {}, {nullptr, first.view, general}}});
      const std::string vertex = R"(
         #extension GL_ARB_shader_viewport_layer_array : require
         #extension GL_EXT_multiview : require
         layout(location = 0) in vec2 position;
         layout(location = 0) out int layer;
         void main() { gl_Position = vec4(position, 0, 1); )" +
                                 choose + "}";
      const VkPipeline fill = graphics_pipeline(vertex, R"(
         layout(location = 0) flat in int layer;
         layout(location = 0) out uint value;
         void main() { value = 10 + layer; })",
                                                input, two);
      const VkPipeline copy = graphics_pipeline(vertex, R"(
         layout(input_attachment_index = 0, binding = 0) uniform usubpassInput before;
         layout(location = 0) flat in int layer;
         layout(location = 0) out uint value;
         void main() { value = subpassLoad(before).x; })",
                                                input, two, {.subpass = 1});
      const Buffer vertices = rectangle();
      run([&](VkCommandBuffer commands) {
         begin(commands, two);
         bind(commands, fill, input, vertices);
         vkCmdDraw(commands, 4, 2, 0, 0);
         vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
         const VkRect2D area = {{}, two.extent};
         vkCmdSetScissor(commands, 0, 1, &area);
         bind(commands, copy, input, vertices);
         vkCmdDraw(commands, 4, 2, 0, 0);
         vkCmdEndRenderPass(commands);
      });
      return read(second);
   }
};

TEST_F(Layers, InputAttachmentIsReadAtTheFragmentsLayer)
{
   EXPECT_EQ(copied("gl_Layer = layer = gl_InstanceIndex;", 0), (Words{10, 11}));
}

TEST_F(Layers, InputAttachmentIsReadAtTheView)
{
   EXPECT_EQ(copied("layer = gl_ViewIndex;", 0b11), (Words{10, 11}));
}

} // namespace
} // namespace halfpipe::test
