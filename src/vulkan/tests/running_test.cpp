// How shaders run: on several threads, and past the values that they never wrote.

#include "vulkan/tests/commands_fixture.h"
#include "vulkan/tests/compute_fixture.h"

#include <algorithm>
#include <numeric>

namespace halfpipe::test {
namespace {

TEST(Threads, AtomicsOfAllWorkgroupsCount)
{
   const Variable threads("HALFPIPE_THREADS", "4");
   constexpr uint32_t workgroups = 2000, invocations = 64 * workgroups;
   Words tickets = Computer().compute(R"(
      layout(local_size_x = 64) in;
      void main() { words[1 + gl_GlobalInvocationID.x] = atomicAdd(words[0], 1); })",
                                      Words(1 + invocations), {}, {}, workgroups);
   std::ranges::sort(tickets);
   Words expected(tickets.size());
   std::iota(expected.begin(), expected.end(), 0);
   EXPECT_TRUE(tickets == expected);
}

class ManyCores : private Variable, public Commands {
protected:
   ManyCores() : Variable("HALFPIPE_THREADS", "4") {}
};

TEST_F(ManyCores, EachPixelBlendsInTheOrderOfTheDraw)
{
   constexpr uint32_t side = 100, layers = 6;
   const Image target =
      image(VK_FORMAT_R32_SFLOAT, side, side, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
   const Pass one = pass({target}, {color_only});
   const Layout empty = layout({});
   // Each rectangle is a strip of four vertices and two that join it to the next. It halves what is
   // there, and adds its own number and the row.
   const VkPipeline pipeline = graphics_pipeline(
      R"(
      layout(location = 0) in vec2 position;
      layout(location = 0) out float number;
      void main() { number = gl_VertexIndex / 6; gl_Position = vec4(position, 0, 1); })",
      R"(
      layout(location = 0) flat in float number;
      layout(location = 0) out vec4 color;
      void main() { color = vec4(number + floor(gl_FragCoord.y), 0, 0, 0.5); })",
      empty, one,
      {.blend = {
          true, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_OP_ADD, {}, {}, {}, 0xf}});
   Words strip;
   const Words corners = rectangle().read();
   for (uint32_t layer = 0; layer < layers; ++layer) {
      strip.insert(strip.end(), corners.begin(), corners.end());
      strip.insert(strip.end(), {corners[6], corners[7], corners[0], corners[1]});
   }
   const Buffer vertices = buffer(strip);
   run([&](VkCommandBuffer commands) {
      begin(commands, one);
      bind(commands, pipeline, empty, vertices);
      vkCmdDraw(commands, 6 * layers, 1, 0, 0);
      vkCmdEndRenderPass(commands);
   });

   Words expected;
   for (uint32_t y = 0; y < side; ++y) {
      float value = 1;
      for (uint32_t layer = 0; layer < layers; ++layer)
         value = value / 2 + layer + y;
      expected.insert(expected.end(), side, std::bit_cast<uint32_t>(value));
   }
   EXPECT_TRUE(read(target) == expected);
}

/// As in ggml, an index comes from shared memory that may not have been written, and what is read
/// there is dropped.
constexpr const char* careless_shader = R"(
   layout(local_size_x = 4) in;
   shared uint rows[4];
   void main() {
      const uint id = gl_LocalInvocationIndex;
      if (id < words[0])
         rows[id] = 1;
      barrier();
      const uint value = words[rows[id] & 1];
      words[2 + 4 * gl_WorkGroupID.x + id] = id < words[0] ? value : 0;
   })";

TEST(UndefinedValues, WarnOnceForEachPlace)
{
   const Variable debug("HALFPIPE_DEBUG", "no-cache"), threads("HALFPIPE_THREADS", "2");
   testing::internal::CaptureStderr();
   const Words words =
      Computer().compute(careless_shader, {2, 7, 9, 9, 9, 9, 9, 9, 9, 9}, {}, {}, 2);
   const std::string printed = testing::internal::GetCapturedStderr();
   EXPECT_EQ(words, (Words{2, 7, 7, 7, 0, 0, 7, 7, 0, 0}));
   EXPECT_TRUE(printed.starts_with("halfpipe: warning: pipeline ")) << printed;
   EXPECT_PRED_FORMAT2(testing::IsSubstring, "(source line 11): takes an address", printed);
   EXPECT_EQ(std::ranges::count(printed, '\n'), 1) << printed;
}

TEST(UndefinedValues, LoseAStrictDevice)
{
   const Variable debug("HALFPIPE_DEBUG", "no-cache,strict");
   Computer computer(Client::Validation::Off);
   EXPECT_EQ(computer.compute(careless_shader, {4, 7, 9, 9, 9, 9}), (Words{4, 7, 7, 7, 7, 7}));
   testing::internal::CaptureStderr();
   EXPECT_THROW(computer.compute(careless_shader, {2, 7, 9, 9, 9, 9}), std::runtime_error);
   EXPECT_TRUE(testing::internal::GetCapturedStderr().starts_with("halfpipe: pipeline "));
}

} // namespace
} // namespace halfpipe::test
