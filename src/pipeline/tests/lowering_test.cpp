// What lowering and linking leave in the IR. The scripts beside this file execute it.

#include "compiler/nir/control_flow.h"
#include "pipeline/pipeline.h"
#include "pipeline/tests/glsl_pipeline.h"
#include "util/error.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace halfpipe::pipeline {
namespace {

using nir::Instr;
using nir::Op;
using Numbers = std::vector<uint32_t>;

/// As the backend is about to see it, before a preamble hides what is uniform.
Unit lowered(const Pipeline& pipeline, Fidelity fidelity = Fidelity::Fast)
{
   Unit unit = read(pipeline, {.validate = true, .stress = {.no_preamble = true}}, fidelity);
   run_passes(unit);
   return unit;
}

std::vector<const Instr*> all(const nir::Shader& shader, Op op)
{
   std::vector<const Instr*> found;
   nir::for_each_instr(shader, [&](nir::Value, const Instr& instr) {
      if (instr.op == op)
         found.push_back(&instr);
   });
   return found;
}

Numbers slots(const nir::Shader& shader, Op op)
{
   Numbers found;
   for (const Instr* instr : all(shader, op)) {
      if (op != Op::store_output || instr->output() == nir::OutputKind::Generic)
         found.push_back(instr->slot());
   }
   std::ranges::sort(found);
   return found;
}

const std::string vertex = R"(
   layout(push_constant) uniform P { float u; };
   layout(location = 0) in vec4 a;
   layout(location = 2) out vec4 v;
   layout(location = 5) out vec2 w;
   void main() { gl_Position = a; v = vec4(a.x, 0.5, u * u, a.y); w = a.zx; })";
const std::string fragment = R"(
   layout(location = 2) in vec4 v;
   layout(location = 5) in vec2 w;
   layout(location = 0) out vec4 color;
   void main() { color = v + w.y; })";

TEST(Linking, OnlyDistinctVaryingValuesTravel)
{
   const Unit unit = lowered(GlslPipeline{{Stage::Vertex, vertex}, {Stage::Fragment, fragment}});
   EXPECT_EQ(slots(unit.shaders[0], Op::store_output), (Numbers{0, 1}));
   EXPECT_EQ(slots(unit.shaders[1], Op::load_interpolated_input), (Numbers{0, 1}));
}

TEST(Linking, AnExactUnitStillInterpolatesUniforms)
{
   const Unit unit =
      lowered(GlslPipeline{{Stage::Vertex, vertex}, {Stage::Fragment, fragment}}, Fidelity::Exact);
   EXPECT_EQ(slots(unit.shaders[0], Op::store_output), (Numbers{0, 1, 2}));
}

TEST(Linking, AConstantWMakesLinearInterpolationPerspective)
{
   const auto barycentric = [](const std::string& w) {
      const Unit unit = lowered(GlslPipeline{
         {Stage::Vertex, "layout(location = 0) in vec4 a; layout(location = 0) out float v;"
                         "void main() { v = a.x; gl_Position = vec4(a.xyz, " +
                            w + "); }"},
         {Stage::Fragment, "layout(location = 0) noperspective in float v;"
                           "void main() { gl_FragDepth = v; }"}});
      return all(unit.shaders[1], Op::load_barycentric).at(0)->barycentric();
   };
   EXPECT_EQ(barycentric("1"), nir::Barycentric::PerspPixel);
   EXPECT_EQ(barycentric("a.w"), nir::Barycentric::LinearPixel);
}

TEST(Linking, AStageAloneKeepsItsSlots)
{
   EXPECT_EQ(slots(lowered(GlslPipeline{{Stage::Vertex, vertex}}).shaders[0], Op::store_output),
             (Numbers{8, 9, 10, 11, 20, 21}));
   EXPECT_EQ(slots(lowered(GlslPipeline{{Stage::Fragment, fragment}}).shaders[0],
                   Op::load_interpolated_input),
             (Numbers{8, 9, 10, 11, 21}));
}

TEST(Linking, AStageAloneIsRefusedIfTwoVaryingsShareASlot)
{
   const GlslPipeline pipeline{{Stage::Vertex,
                                "layout(location = 30) out vec4 v; out float gl_ClipDistance[1];"
                                "void main() { v = vec4(1); gl_ClipDistance[0] = 2; }"}};
   EXPECT_THROW(lowered(pipeline), Unsupported);
}

TEST(Outputs, ColoursGoToTheAttachmentsInUse)
{
   GlslPipeline pipeline{{Stage::Fragment,
                          "layout(location = 0) out float a; layout(location = 1) out vec2 b;"
                          "void main() { a = 1; b.y = 2; }"}};
   EXPECT_EQ(slots(lowered(pipeline).shaders[0], Op::store_output), (Numbers{0, 5}));
   pipeline.key = {.color_attachments = 0b1100, .broadcast_color = true};
   EXPECT_EQ(slots(lowered(pipeline).shaders[0], Op::store_output), (Numbers{8, 12}));
}

TEST(Outputs, APositionOrAnInvariantOneIsRoundedAsWritten)
{
   const auto count = [](Op op, const std::string& declarations, const std::string& statement) {
      const std::string text =
         "layout(location = 0) in vec2 a;" + declarations + "void main() {" + statement + "}";
      return all(lowered(GlslPipeline{{Stage::Vertex, text}}).shaders[0], op).size();
   };
   const std::string varying = "layout(location = 0) out float v;";
   EXPECT_EQ(count(Op::fmul, varying, "v = a.x * 3 * 5 * a.y;"), 2U);
   EXPECT_EQ(count(Op::fmul, varying + "invariant v;", "v = a.x * 3 * 5 * a.y;"), 3U);
   EXPECT_EQ(count(Op::fmul, "", "gl_Position = vec4(a.x * 3 * 5 * a.y);"), 3U);
   EXPECT_EQ(count(Op::f2f16, "", "mediump vec2 m = a; gl_Position = vec4(m * m * m + m, m * m);"),
             0U);
   // What cannot round differently is still done.
   EXPECT_EQ(count(Op::fmul, "", "gl_Position = vec4(a.x * 0 + a.y);"), 0U);
   EXPECT_EQ(count(Op::flog2, "", "gl_Position = vec4(pow(a.x, 2));"), 0U);
}

TEST(Buffers, AnIndexedLoadKnowsItsRangeUnlessAccessIsRobust)
{
   GlslPipeline pipeline{{Stage::Vertex,
                          "layout(binding = 0) uniform U { vec4 p; vec4 a[8]; };"
                          "void main() { gl_PointSize = a[gl_VertexIndex + 2].y; }"}};
   const Unit unit = lowered(pipeline);
   const Instr& load = *all(unit.shaders[0], Op::load_ubo).at(0);
   EXPECT_EQ((Numbers{load.base(), load.align(), load.range_begin(), load.range_end()}),
             (Numbers{52, 16, 16, 144}));
   pipeline.key.robust_buffer_access = true;
   EXPECT_EQ(all(lowered(pipeline).shaders[0], Op::load_ubo).at(0)->range_end(), 0U);
}

TEST(Buffers, RobustAccessClampsOnlyAnIndexThatCouldWrap)
{
   const auto clamps = [](const std::string& index) {
      GlslPipeline pipeline{{Stage::Compute, "layout(binding = 0) buffer B { uint n, a[]; };"
                                             "void main() { a[" +
                                                index + "] = 1; }"}};
      pipeline.key.robust_buffer_access = true;
      return all(lowered(pipeline).shaders[0], Op::umin).size();
   };
   EXPECT_EQ(clamps("n"), 1U);
   EXPECT_EQ(clamps("gl_WorkGroupID.x - 1"), 1U);
   EXPECT_EQ(clamps("2 * gl_WorkGroupID.x + 1"), 0U);
}

TEST(Locals, SizeAndUseDecideWhereAnArrayLives)
{
   const auto with_array = [](const std::string& fill) {
      return std::move(lowered(GlslPipeline{{Stage::Vertex, "layout(location = 0) in int n;"
                                                            "void main() {" +
                                                               fill + "gl_PointSize = a[n]; }"}})
                          .shaders[0]);
   };
   const std::string loop = "for (int i = 0; i < n; ++i) a[i] = i;";
   EXPECT_TRUE(with_array("int a[2] = {n * n, 3};").arrays.empty());
   EXPECT_EQ(with_array("int a[20];" + loop).arrays.size(), 1U);
   EXPECT_EQ(with_array("int a[200];" + loop).info.scratch_bytes, 800U);
   EXPECT_EQ(with_array("int a[8] = {3, 1, 4, 1, 5, 9, 2, 6};").constant_data.size(), 32U);
}

TEST(Images, OnlyOneThatNothingCanWriteIsReadAsATexture)
{
   const auto fetches = [](const std::string& qualifiers) {
      const GlslPipeline pipeline{
         {Stage::Compute, "layout(binding = 0, r32f) uniform " + qualifiers +
                             " image2DArray a;"
                             "layout(binding = 1, r32f) uniform image2D b;"
                             "void main() { imageStore(b, ivec2(0), imageLoad(a, ivec3(1))); }"}};
      return all(lowered(pipeline).shaders[0], Op::txf).size();
   };
   EXPECT_EQ(fetches("readonly restrict"), 1U);
   EXPECT_EQ(fetches("readonly restrict coherent"), 0U);
}

} // namespace
} // namespace halfpipe::pipeline
