// What the key changes, which no script can set: the IR as read, the lowered IR and the machine
// code must agree.

#include "adreno/runtime/engine.h"
#include "pipeline/tests/glsl_pipeline.h"
#include "verify/verify.h"

#include <gtest/gtest.h>

namespace halfpipe::pipeline {
namespace {

void expect_agreement(GlslPipeline&& pipeline, const PipelineKey& key)
{
   pipeline.key = key;
   const verify::Judgement judgement = verify::judge(
      {.read = [&](Fidelity fidelity) { return read(pipeline, {.validate = true}, fidelity); }});
   EXPECT_EQ(judgement.verdict, verify::Verdict::Agree) << judgement.reason;
}

TEST(Key, Multiview)
{
   for (const bool multiview : {false, true}) {
      expect_agreement({{Stage::Vertex, R"(
         #extension GL_EXT_multiview : require
         layout(location = 0) flat out int sum;
         void main() { gl_Position = vec4(1); sum = gl_ViewIndex * 100 + gl_InstanceIndex; })"},
                        {Stage::Fragment, R"(
         #extension GL_EXT_multiview : require
         layout(input_attachment_index = 0, binding = 0) uniform subpassInput before;
         layout(location = 0) flat in int sum;
         layout(location = 0) out vec4 color;
         void main() { color = subpassLoad(before) + vec4(sum, gl_ViewIndex, gl_PrimitiveID, 0); })"}},
                       {.multiview = multiview});
   }
}

TEST(Key, SampleShading)
{
   expect_agreement({{Stage::Fragment, R"(
      layout(location = 0) in vec2 plain;
      layout(location = 1) centroid noperspective in float inside;
      layout(location = 0) out vec4 colors[2];
      void main()
      {
         colors[0] = vec4(plain, inside, interpolateAtCentroid(plain.y));
         colors[1] = vec4(gl_SamplePosition, gl_FragCoord.x, gl_SampleMaskIn[0]);
      })"}},
                    {.sample_shading = true});
}

TEST(Key, SubgroupSize)
{
   for (const uint8_t size : {0, 64, 128}) {
      expect_agreement({{Stage::Compute, R"(
         #extension GL_KHR_shader_subgroup_ballot : require
         layout(local_size_x = 20, local_size_y = 7) in;
         layout(binding = 0) buffer B { uvec4 results[140][2]; };
         void main()
         {
            results[gl_LocalInvocationIndex][0] = gl_SubgroupGtMask;
            results[gl_LocalInvocationIndex][1] =
               uvec4(gl_SubgroupSize, gl_SubgroupID, gl_NumSubgroups, gl_SubgroupInvocationID);
         })"}},
                       {.subgroup_size = size});
   }
}

TEST(Key, DispatchBase)
{
   GlslPipeline pipeline{{Stage::Compute, R"(
      layout(local_size_y = 3) in;
      layout(binding = 0) buffer B { uint ids[]; };
      void main() { ids[gl_LocalInvocationIndex] = gl_GlobalInvocationID.y + gl_WorkGroupID.x; })"}};
   pipeline.key.dispatch_base = true;

   std::array<uint32_t, 3> ids{};
   device::Bindings bindings;
   bindings.at(0, 0).buffer = {reinterpret_cast<uint8_t*>(ids.data()), sizeof(ids)};
   device::dispatch(*runtime::make_engine(compile(pipeline).value.value()), bindings,
                    {.base = {100, 5, 0}});
   EXPECT_EQ(ids, (std::array{115U, 116U, 117U}));
}

TEST(Key, RobustAccessReadsZeroPastTheEnd)
{
   GlslPipeline pipeline{{Stage::Compute, R"(
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer B { int results[]; };
      layout(binding = 1) uniform U { ivec4 values[2]; };
      void main()
      {
         int i = int(gl_LocalInvocationIndex);
         results[i] = 1 + values[i * i * i * i * i * i].x + results[i * 1000];
      })"}};
   pipeline.key.robust_buffer_access = true;

   std::array<int32_t, 4> results{100, 0, 0, -1};
   std::array<int32_t, 8> values{10, 0, 0, 0, 20};
   device::Bindings bindings;
   bindings.at(0, 0).buffer = {reinterpret_cast<uint8_t*>(results.data()), 3 * sizeof(int32_t)};
   bindings.at(0, 1).buffer = {reinterpret_cast<uint8_t*>(values.data()), sizeof(values)};
   device::dispatch(*runtime::make_engine(compile(pipeline).value.value()), bindings, {});
   EXPECT_EQ(results, (std::array{111, 21, 1, -1}));
}

} // namespace
} // namespace halfpipe::pipeline
