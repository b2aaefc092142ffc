// Layouts, the pass manager, and what the public API says of a pipeline that is wrong.

#include "pipeline/layout.h"
#include "pipeline/pipeline.h"
#include "pipeline/tests/glsl_pipeline.h"
#include "util/error.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace halfpipe::pipeline {
namespace {

using enum DescriptorType;

const std::string stores = "layout(set = 1, binding = 2) buffer B { int x; } data;"
                           "void main() { data.x = 1; }";

Diagnostic refusal(const Pipeline& pipeline)
{
   const Result<CompiledPipeline> result = compile(pipeline);
   EXPECT_FALSE(result.value);
   return result.diagnostics.empty() ? Diagnostic{} : result.diagnostics[0];
}

TEST(Layout, DescriptorsFollowTheirBindingsAndDynamicOnesShareATable)
{
   const std::vector<DescriptorSlot> slots = place_descriptors({{{1, 0, DynamicStorageBuffer},
                                                                 {0, 9, UniformBuffer},
                                                                 {0, 3, CombinedImageSampler, 3},
                                                                 {0, 5, DynamicUniformBuffer, 2}}},
                                                               Gpu::A660);
   std::vector<std::array<uint32_t, 4>> places;
   places.reserve(slots.size());
   for (const DescriptorSlot& slot : slots)
      places.push_back({slot.binding.binding, slot.table, slot.first, slot.stride});
   EXPECT_EQ(places, (decltype(places){{3, 0, 0, 2}, {5, 4, 0, 1}, {9, 0, 6, 1}, {0, 4, 2, 1}}));
}

TEST(Layout, ReflectionJoinsTheStages)
{
   const GlslPipeline pipeline{
      {Stage::Vertex, "layout(binding = 1) uniform texture2D t[2];"
                      "layout(push_constant) uniform P { vec4 a; }; void main() {}"},
      {Stage::Fragment, "layout(binding = 1) uniform sampler2D s[5]; void main() {}"}};
   ASSERT_EQ(pipeline.layout.bindings.size(), 1U);
   EXPECT_EQ(pipeline.layout.bindings[0].type, CombinedImageSampler);
   EXPECT_EQ(pipeline.layout.bindings[0].count, 5U);
   EXPECT_EQ(pipeline.layout.push_constant_bytes, 16U);
}

TEST(Api, AWrongLayoutIsRefusedWithTheBinding)
{
   GlslPipeline pipeline{{Stage::Compute, stores}};
   EXPECT_TRUE(compile(pipeline).value);

   pipeline.layout = {{{1, 2, UniformBuffer}}};
   EXPECT_EQ(refusal(pipeline).message, "the layout has another kind of descriptor at set 1, "
                                        "binding 2, where the shader has 'data'");
   pipeline.layout = {};
   EXPECT_EQ(refusal(pipeline).message,
             "the layout has nothing at set 1, binding 2, where the shader has 'data'");
   pipeline.layout = {{{1, 2, StorageBuffer}, {1, 2, StorageBuffer}}};
   EXPECT_EQ(refusal(pipeline).message, "the layout has set 1, binding 2 twice");
   pipeline.layout = {{{4, 0, StorageBuffer}}};
   EXPECT_TRUE(refusal(pipeline).unsupported);
}

TEST(Api, WrongPlacesAreRefusedWithTheBinding)
{
   GlslPipeline pipeline{{Stage::Compute, stores}};
   pipeline.layout.bindings.push_back({0, 1, CombinedImageSampler, 3});
   const DescriptorPlace buffer = {1, 2, 0, 6, 1};
   const std::pair<std::vector<DescriptorPlace>, const char*> cases[] = {
      {{buffer}, "the layout has places, but none for set 0, binding 1"},
      {{{0, 1, 0, 0, 2}}, "the layout has places, but none for set 1, binding 2"},
      {{buffer, buffer}, "the layout has two places for set 1, binding 2"},
      {{buffer, {0, 7}}, "the layout has a place for set 0, binding 7, but no such binding"},
      {{buffer, {0, 1, 0, 1, 2}},
       "set 0, binding 1 and set 1, binding 2 are both placed at entry 6 of table 0"},
      {{buffer, {0, 1, 5, 0, 2}},
       "set 0, binding 1 is placed in table 5, but the Adreno 660 has tables 0 to 4"},
      {{buffer, {0, 1, 0, 0, 1}},
       "set 0, binding 1 has a stride of 1, but on the Adreno 660 it needs at least 2"},
      {{buffer, {0, 1, 0, UINT32_MAX, 2}},
       "set 0, binding 1 is placed up to entry 4294967300, but a table has 16777216 entries"},
   };
   for (const auto& [places, message] : cases) {
      pipeline.layout.places = places;
      EXPECT_EQ(refusal(pipeline).message, message);
   }
   pipeline.layout.places = {buffer, {0, 1, 0, 0, 2}};
   EXPECT_EQ(compile(pipeline).value.value().descriptors.at(1).first, 6U);
}

TEST(Api, WrongStagesAreRefused)
{
   EXPECT_EQ(refusal({}).message, "the pipeline has no stage");
   GlslPipeline pipeline{{Stage::Compute, stores}};
   const GlslPipeline vertex{{Stage::Vertex, "void main() {}"}};
   pipeline.stages.push_back(pipeline.stages[0]);
   EXPECT_EQ(refusal(pipeline).message, "the pipeline has two shaders for one stage");
   pipeline.stages[1] = vertex.stages[0];
   EXPECT_EQ(refusal(pipeline).message,
             "a compute shader cannot share a pipeline with another stage");
}

TEST(Api, AWorkgroupMustFitTheGpu)
{
   const auto compute = [](const std::string& text) {
      return refusal(GlslPipeline{{Stage::Compute, text}}).message;
   };
   EXPECT_EQ(compute("layout(local_size_x = 1024, local_size_y = 2) in; void main() {}"),
             "a workgroup of 1024 x 2 x 1: the Adreno 660 has at most 1024 invocations");
   EXPECT_EQ(compute("shared int a[8193]; void main() { atomicAdd(a[gl_WorkGroupID.x], 1); }"),
             "32772 bytes of shared memory: the Adreno 660 has 32768");
}

TEST(PassManager, StopsObservesAndTimes)
{
   struct Names : Observer {
      std::vector<std::string_view> seen;
      void after_pass(std::string_view pass, const Unit&, bool) override { seen.push_back(pass); }
   } names;
   std::vector<PassTime> times;
   Unit unit = read(GlslPipeline{{Stage::Compute, stores}}, {});
   run_passes(unit, {.stop_after = 3, .observer = &names, .times = &times});

   std::vector<std::string_view> expected = schedule();
   expected.resize(3);
   EXPECT_EQ(names.seen, expected);
   EXPECT_TRUE(std::ranges::equal(times, expected, {}, &PassTime::pass));
   EXPECT_THROW(run_passes(unit, std::vector<std::string>{"opt_dce", "frobnicate"}), Error);
}

} // namespace
} // namespace halfpipe::pipeline
