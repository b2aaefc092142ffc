// Keys and resources that no script can set up. The IR as read, the lowered IR and the machine code
// must agree on them.

#include "execution/simulator/runtime/engine.h"
#include "execution/verify/difference.h"
#include "execution/verify/verify.h"
#include "pipeline/tests/glsl_pipeline.h"

#include <gtest/gtest.h>

namespace halfpipe::pipeline {
namespace {

void expect_agreement(GlslPipeline&& pipeline, const PipelineKey& key = {})
{
   pipeline.key = key;
   const verify::Judgement judgement = verify::judge(
      {.read = [&](Fidelity fidelity) { return read(pipeline, {.validate = true}, fidelity); }});
   EXPECT_EQ(judgement.verdict, verify::Verdict::Agree) << judgement.reason;
}

/// The arrays end up in registers, scratch memory, shared memory and the constant file.
Unit indexing_every_array(const std::string& index, const PipelineKey& key)
{
   GlslPipeline pipeline{{Stage::Compute, "#define AT(a) a[" + index + R"(]
      layout(binding = 0) buffer B { uint results[100]; };
      shared uint before[4], common_[8], after[4];
      const uint table[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8}, other[] = {2, 7, 1, 8, 2, 8, 1};
      void main()
      {
         uint small[20], large[100], neighbour[20], next = 0;
         for (uint i = 0; i < 100; ++i)
            small[i % 20] = large[i] = neighbour[i % 20] = before[i % 4] = common_[i % 8] =
               after[i % 4] = i;
         for (uint i = -30; i != 120; i += 3) {
            results[next++] = AT(small) + AT(large) + AT(common_) + AT(table) + other[i % 7];
            AT(small) = AT(large) = AT(common_) = i;
            results[next++] = neighbour[i % 20] + before[i % 4] + after[i % 4];
         }
      })"}};
   pipeline.key = key;
   return read(pipeline, {.validate = true});
}

TEST(Robustness, AnIndexStaysInsideItsArray)
{
   Unit wild = indexing_every_array("i + 1", {.robust_buffer_access = true});
   Unit clamped = indexing_every_array("min(i + 1, uint(a.length() - 1))", {});
   const verify::Declarations declarations(clamped);
   const auto run = [&](Unit& unit) {
      run_passes(unit);
      return verify::SeededRun(declarations, 0, *runtime::make_engine(generate_code(unit)));
   };
   const verify::SeededRun expected = run(clamped);
   EXPECT_EQ(first_difference(expected, run(wild), verify::Varyings::SameSlots).value_or(""), "");
   EXPECT_FALSE(wild.shaders[0].arrays.empty());
   EXPECT_GT(wild.shaders[0].info.scratch_bytes, 0U);
}

/// Runs `body` once, and returns `results`. Word i of `words` and of `uniforms` is 100 + i.
std::vector<uint32_t> robust_results(const std::string& body)
{
   GlslPipeline pipeline{{Stage::Compute, R"(
      layout(binding = 0) buffer R { uint zero; uint results[4]; };
      layout(binding = 1) buffer W { uint words[]; };
      layout(binding = 2) uniform U { uvec4 uniforms[2]; };
      void main() {)" + body + "}"}};
   pipeline.key.robust_buffer_access = true;
   device::Allocation results(20);
   device::Allocation words(32);
   for (uint32_t i = 0; i < 8; ++i)
      words.memory().store(4 * i, 4, 100 + i);
   device::Bindings bindings;
   bindings.at(0, 0).buffer = results.memory();
   bindings.at(0, 1).buffer = bindings.at(0, 2).buffer = words.memory();
   device::dispatch(*runtime::make_engine(compile(pipeline).value.value()), bindings,
                    {.count = {1, 1, 1}});
   std::vector<uint32_t> found;
   for (uint32_t i = 1; i <= 4; ++i)
      found.push_back(results.memory().load(4 * i, 4));
   return found;
}

TEST(Robustness, AnIndexDoesNotWrapRoundIntoItsBuffer)
{
   EXPECT_EQ(robust_results("uint z = zero; results = uint[](words[z + 0x40000001], "
                            "words[0x40000001], uniforms[z + 0x10000001].x, words[z + 7]);"),
             (std::vector<uint32_t>{0, 0, 0, 107}));
}

TEST(Robustness, ALoadInRangeSurvivesBesideOneOutOfRange)
{
   EXPECT_EQ(robust_results("uint i = zero * 3 - 1, j = zero + 7;"
                            "results = uint[](words[i], words[i + 1], words[j], words[j + 1]);"),
             (std::vector<uint32_t>{0, 100, 107, 0}));
}

TEST(Robustness, AStoreOutOfRangeIsNotReadBack)
{
   EXPECT_EQ(robust_results("uint i = zero + 8; words[i] = 5; uint outside = words[i];"
                            "words[i - 1] = 6; results = uint[](outside, words[i - 1], 1, 1);"),
             (std::vector<uint32_t>{0, 6, 1, 1}));
}

TEST(Robustness, PointerArithmeticStaysInSharedMemory)
{
   const auto load_at = [](uint32_t distance) {
      Unit unit = read_text(R"(shader compute workgroup_size=(1, 1, 1)
         var data ssbo u32
         var row shared array(u32, 3)
         function main "main" entry {
            %data = deref_var variable=data
            %row = deref_var variable=row
            %middle = deref_array %row, 1
            %last = deref_array %row, 2
            store_deref %middle, 8
            store_deref %last, 9
            %distance = load_deref %data
            %moved = deref_ptr_as_array %last, %distance type=u32 mode=shared stride=4
            %found = load_deref %moved
            store_deref %data, %found
         })",
                            "test", {.robust_buffer_access = true}, {.validate = true});
      run_passes(unit);
      device::Allocation data(4);
      data.memory().store(0, 4, distance);
      device::Bindings bindings;
      bindings.at(0, 0).buffer = data.memory();
      device::dispatch(*runtime::make_engine(generate_code(unit)), bindings, {.count = {1, 1, 1}});
      return data.memory().load(0, 4);
   };
   EXPECT_EQ(load_at(-1), 8U);
   EXPECT_EQ(load_at(100000), 9U);
   EXPECT_EQ(load_at(-3), 9U);
}

TEST(Interface, StagesThatAreCompiledAloneAgree)
{
   const auto check = [](const std::string& varyings, const std::string& written,
                         const std::string& wanted) {
      const GlslPipeline both{
         {Stage::Vertex, "#define IO out\n" + varyings + "layout(location = 0) in vec4 p;" +
                            "void main() { gl_Position = vec4(p.xyz, 1);" + written + "}"},
         {Stage::Fragment, "#define IO in\n" + varyings + "layout(location = 0) out vec4 c;" +
                              "void main() { c = " + wanted + "; }"}};
      CompiledPipeline alone = compile({{both.stages[0]}, both.layout}).value.value();
      alone.programs.push_back(compile({{both.stages[1]}, both.layout}).value.value().programs[0]);
      const verify::Declarations declarations(read(both, {}));
      const verify::SeededRun linked(declarations, 0,
                                     *runtime::make_engine(compile(both).value.value()));
      const verify::SeededRun paired(declarations, 0, *runtime::make_engine(alone));
      EXPECT_EQ(first_difference(linked, paired, verify::Varyings::AnySlots).value_or(""), "");
   };
   check("layout(location = 30) IO vec4 x;", "x = p * 2;", "x + gl_PointCoord.x");
   check("layout(location = 0) IO vec2 u; layout(location = 33) IO vec4 x;", "u = p.wz; x = p * 2;",
         "x");
   check("layout(location = 3) IO vec4 unread; IO float gl_ClipDistance[2], gl_CullDistance[2];",
         "unread = p * 3; gl_ClipDistance = float[](p.x, p.y);"
         "gl_CullDistance = float[](p.z, p.w);",
         "vec4(gl_ClipDistance[1], gl_CullDistance[0], gl_CullDistance[1], gl_ClipDistance[0])");
}

TEST(Interface, VaryingsOfEveryShape)
{
   const auto varyings = [](const std::string& direction) {
      return "#define IO " + direction + R"(
         #extension GL_EXT_shader_16bit_storage : require
         #extension GL_EXT_shader_explicit_arithmetic_types : require
         struct S { mat2x3 m; float f[2]; };
         layout(location = 0) IO S s;
         IO Block {
            layout(location = 4) flat ivec2 i;
            layout(location = 7, component = 1) noperspective vec2 n;
            layout(location = 8) f16vec3 h;
         };
         layout(location = 7, component = 3) noperspective IO float t;
         layout(location = 10) flat IO i64vec3 wide;
         IO float gl_ClipDistance[2];
         IO float gl_CullDistance[1];)";
   };
   expect_agreement({{Stage::Vertex, varyings("out") + R"(
      layout(location = 0) in mat3 m;
      layout(location = 3) in ivec2 a[2];
      layout(location = 5) in f16vec2 narrow;
      layout(location = 6) in i64vec3 longs;
      void main()
      {
         int k = a[0].x & 1;
         s = S(mat2x3(m), float[](1, m[k].y));
         s.m[k].z += 1;
         i = a[k], n = m[2].xy, h = narrow.xyx, t = s.m[1].z, wide = longs * 3;
         gl_ClipDistance[k] = m[0].x, gl_ClipDistance[1 - k] = 2, gl_CullDistance[0] = m[1].z;
         gl_Position = vec4(m[0], 1);
      })"},
                     {Stage::Fragment, varyings("in") + R"(
      layout(location = 0) out vec4 colors[2];
      layout(location = 2) out f16vec3 narrow;
      layout(location = 3) out ivec4 integers;
      void main()
      {
         int k = i.x & 1;
         colors[k] = vec4(s.m[k], s.f[k]);
         colors[1 - k] = vec4(n, t, gl_ClipDistance[k] + gl_CullDistance[0]);
         narrow = h, integers = ivec4(wide >> 20, gl_Layer);
      })"}});
}

TEST(Interface, ArraysOfTexturesAndAMinimumLevel)
{
   expect_agreement({{Stage::Fragment, R"(
      #extension GL_ARB_sparse_texture_clamp : require
      #extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 0) uniform sampler2DArray layers;
      layout(binding = 1) uniform texture2D textures[6];
      layout(binding = 2) uniform sampler samplers[2];
      layout(binding = 3) uniform sampler2D both[4];
      layout(location = 0) in vec4 v;
      layout(location = 1) flat in int k;
      layout(location = 0) out vec4 colors[4];
      void main()
      {
         colors[0] = texture(layers, v.xyz);
         colors[1] = texture(nonuniformEXT(sampler2D(textures[(k & 3) + 2], samplers[k & 1])), v.xy);
         colors[2] = textureOffset(both[nonuniformEXT(k & 3)], v.xy, ivec2(0));
         colors[3] = textureClampARB(both[1], v.yx, v.w, 1.0);
      })"}});
}

TEST(Interface, ReadOnlyImagesKeepTheirLayers)
{
   expect_agreement({{Stage::Compute, R"(
      layout(local_size_x = 4) in;
      layout(binding = 0, rgba32f) restrict readonly uniform imageCubeArray cubes;
      layout(binding = 1, r32i) restrict readonly uniform iimage1DArray rows;
      layout(binding = 2, rgba8) restrict readonly uniform image3D volume;
      layout(binding = 3, r32ui) restrict readonly uniform uimageBuffer texels;
      layout(binding = 4) buffer B { vec4 results[4][5]; };
      void main()
      {
         int i = int(gl_LocalInvocationIndex);
         results[i] = vec4[](imageLoad(cubes, ivec3(i & 1, 1, i * 2)),
                             imageLoad(rows, ivec2(i, i & 1)), imageLoad(volume, ivec3(1, i, 1)),
                             imageLoad(texels, i), vec4(imageSize(cubes), imageSize(rows).y));
      })"}});
}

TEST(Interface, BufferAddresses)
{
   expect_agreement({{Stage::Compute, R"(
      #extension GL_EXT_buffer_reference : require
      layout(local_size_x = 4) in;
      layout(buffer_reference, buffer_reference_align = 4) buffer Node { vec3 p; int n[]; };
      layout(push_constant) uniform P { Node a; Node b; };
      void main()
      {
         int i = int(gl_LocalInvocationIndex);
         Node node = i < 2 ? a : b;
         node.n[i + 1] = int(node.p.y);
         atomicAdd(b.n[9], 1);
      })"}});
}

TEST(Locals, HalfArraysFitTheHalfRegisters)
{
   expect_agreement({{Stage::Compute, R"(
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(binding = 0) buffer B { int n; int result; };
      void main()
      {
         int16_t a[64], b[64], c[64];
         for (int i = 0; i < 64 + (n & 1); ++i)
            a[i & 63] = int16_t(i), b[i & 63] = int16_t(i * n), c[i & 63] = int16_t(i + n);
         result = a[n & 63] + b[n >> 1 & 63] + c[n >> 2 & 63];
      })"}});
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
