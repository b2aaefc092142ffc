// Draws through an engine whose shaders are written in C++.

#include "execution/device/draw.h"
#include "execution/device/fault.h"
#include "execution/device/tests/test_image.h"

#include <gtest/gtest.h>

namespace halfpipe::device {
namespace {

struct TestVertex {
   float x, y, z = 0, w = 1, value = 1;
};

/// The vertex's value is varying 0, clip distance 0 and the point size. The colour is that varying
/// with perspective, without it and flat, and then varying 1.
class PassThrough : public Engine {
public:
   ShaderInterface shaders{
      .varying_slots = 2, .has_fragment_shader = true, .barycentrics = 0x3f, .color_outputs = 1};

   const ShaderInterface& interface() const override { return shaders; }
   void begin(const Launch&) override {}
   void run_workgroup(const Uvec3&) override { FAIL(); }

   void shade_vertices(std::span<const VertexInput> inputs, std::span<Vertex> outputs) override
   {
      for (size_t n = 0; n < inputs.size(); ++n) {
         Vertex& out = outputs[n];
         for (unsigned c = 0; c < 4; ++c)
            out.position[c] = {inputs[n].attributes[0].bits[c],
                               (inputs[n].attributes[0].undefined >> c & 1) != 0};
         out.varyings[0] = out.clip_distances[0] = out.point_size =
            Word::of(inputs[n].attributes[1].bits[0]);
      }
   }

   void shade_quads(const QuadBatch& batch, QuadOutputs& outputs) override
   {
      for (unsigned f = 0; f < batch.size(); ++f) {
         const Primitive& primitive = *batch.primitives[f / 4];
         const auto at = [&](unsigned slot, Barycentric kind) {
            const QuadBatch::Weights& weights = batch.barycentrics[static_cast<unsigned>(kind)];
            return interpolate(primitive, slot, weights.i[f], weights.j[f]);
         };
         const Word color[] = {at(0, Barycentric::PerspSample), at(0, Barycentric::LinearPixel),
                               primitive.provoking->varyings[0], at(1, Barycentric::PerspPixel)};
         for (unsigned c = 0; c < 4; ++c) {
            QuadOutputs::Values& values = outputs.colors[0][c];
            values.bits[f] = color[c].bits;
            values.undefined =
               (values.undefined & ~invocation_bit(f)) | InvocationMask{color[c].undefined} << f;
         }
      }
   }
};

class Drawing : public testing::Test {
protected:
   Drawing() { reset(1); }

   void reset(uint32_t samples)
   {
      color = TestImage({Format::R32G32B32A32_SFLOAT, {4, 4}, 1, 1, samples});
      clear(color.view, {});
      framebuffer = {.width = 4, .height = 4, .samples = samples, .colors = {color.view}};
   }

   DrawCounts run(Topology topology, std::vector<TestVertex> vertices, Draw call = {})
   {
      const Memory data{reinterpret_cast<uint8_t*>(vertices.data()),
                        vertices.size() * sizeof(TestVertex)};
      state.topology = topology;
      state.attributes = {
         {0, Format::R32G32B32A32_SFLOAT, data, sizeof(TestVertex)},
         {1, Format::R32_SFLOAT, data.slice(16), sizeof(TestVertex), per_instance}};
      call.count = call.count ? call.count : vertices.size();
      return draw(engine, {}, state, framebuffer, call);
   }

   DrawCounts fill(float z, float value, const Draw& call = {})
   {
      return run(
         Topology::TriangleStrip,
         {{-1, -1, z, 1, value}, {1, -1, z, 1, value}, {-1, 1, z, 1, value}, {1, 1, z, 1, value}},
         call);
   }

   /// A digit for each pixel's flat value, row by row.
   std::string picture() const
   {
      std::string text;
      for (int n = 0; n < 16; ++n)
         text += std::string(n && n % 4 == 0, ' ') +
                 static_cast<char>('0' + color.get({n % 4, n / 4}, 2));
      return text;
   }

   void add_up() { state.blend[0] = {true, {BlendFactor::One, BlendFactor::One}}; }

   PassThrough engine;
   GraphicsState state;
   TestImage color{{}};
   Framebuffer framebuffer;
   bool per_instance = false;
};

TEST_F(Drawing, SharedEdgesCoverEachPixelOnce)
{
   add_up();
   run(Topology::TriangleFan, {{0.25f, 0.25f},
                               {-0.75f, -0.75f},
                               {0.25f, -0.75f},
                               {0.75f, -0.75f},
                               {0.75f, 0.75f},
                               {-0.75f, 0.75f},
                               {-0.75f, -0.75f}});
   EXPECT_EQ(picture(), "1110 1110 1110 0000");
}

TEST_F(Drawing, InterpolatesWithAndWithoutPerspective)
{
   run(Topology::TriangleList, {{-1, -1, 0, 1, 0}, {9, -3, 0, 3, 8}, {-1, 3, 0, 1, 0}});
   EXPECT_FLOAT_EQ(color.get({2, 0}, 1), 2.5f);
   EXPECT_FLOAT_EQ(color.get({2, 0}, 0), (2.5f / 3) / (1 - 2.5f / 8 + 2.5f / 8 / 3));
   EXPECT_EQ(load_texel(color.view, {2, 0}).undefined, 0b1000);
}

TEST_F(Drawing, ClippingKeepsTheOriginalVaryings)
{
   run(Topology::TriangleList, {{-1, -1, -1, 1, 4}, {999, -1, 999, 1, 2004}, {-1, 999, -1, 1, 4}});
   EXPECT_EQ(picture(), "0044 0044 0044 0044");
   EXPECT_NEAR(color.get({3, 1}), 7.5f, 1e-3);

   reset(1);
   engine.shaders.clip_distances = 1;
   run(Topology::TriangleList, {{-1, -1, 0, 1, 1}, {3, -1, 0, 1, 1}, {-1, 3, 0, 1, -3}});
   EXPECT_EQ(picture(), "1111 1111 0000 0000");
}

TEST_F(Drawing, FollowsEitherConvention)
{
   const std::vector<TestVertex> triangle = {{-1, -1, 0, 1, 1}, {3, -1, 0, 1, 2}, {-1, 3, 0, 1, 3}};
   state.raster.cull_mode = CullMode::Back;
   EXPECT_EQ(run(Topology::TriangleList, triangle).fragments, 0u);
   state.raster = RasterState::open_gl();
   state.raster.cull_mode = CullMode::Back;
   run(Topology::TriangleList, triangle);
   EXPECT_EQ(picture(), "3333 3333 3333 3333");
   EXPECT_EQ(fill(-0.5f, 1).fragments, 16u);
}

TEST_F(Drawing, DrawsLinesAndPoints)
{
   run(Topology::LineStrip, {{-1, -0.75f, 0, 1, 1}, {1, -0.75f, 0, 1, 5}});
   EXPECT_EQ(color.get({1, 0}), 2.5f);
   engine.shaders.generated_varyings = {{GeneratedVarying::Kind::PointCoordY, 1}};
   run(Topology::PointList, {{0.5f, 0.5f, 0, 1, 2}});
   EXPECT_EQ(picture(), "1111 0000 0022 0022");
   EXPECT_EQ(color.get({2, 3}, 3), 0.75f);
}

TEST_F(Drawing, RestartsIndexedStripsForEachInstance)
{
   add_up();
   per_instance = state.primitive_restart = true;
   std::array<uint8_t, 9> indices = {0, 1, 2, 3, 0xff, 2, 3, 4, 0xff};
   const DrawCounts counts =
      run(Topology::TriangleStrip,
          {{0, 0, 0, 1, 9}, {-1, -1, 0, 1, 1}, {1, -1, 0, 1, 2}, {-1, 0}, {1, 0}, {-1, 1}},
          {.count = 9,
           .instances = 2,
           .first_instance = 1,
           .indices = IndexBuffer{{indices.data(), 9}, 1, 1}});
   EXPECT_EQ(picture(), "3333 3333 3330 3000");
   EXPECT_EQ(counts.vertices, 10u);
   EXPECT_EQ(counts.primitives, 6u);
}

TEST_F(Drawing, TestsDepthAndStencilEarlyOrLate)
{
   for (const bool kills : {false, true}) {
      const TestImage depth({Format::D24_UNORM_S8_UINT, {4, 4}});
      clear(depth.view, Texel::from_floats({1}));
      framebuffer.depth_stencil = depth.view;
      engine.shaders.kills = kills;
      state.depth_stencil = {.depth_test = true,
                             .depth_write = true,
                             .depth_compare_op = CompareOp::LessOrEqual,
                             .stencil_test = true,
                             .back = {.depth_fail = StencilOp::IncrementAndWrap}};
      state.viewports = {{0, 0, 4, 4, 0, 1, Rect{1, 1, 2, 9}}};
      fill(0.3f, 1);
      fill(0.3f, 2);
      state.viewports.clear();
      EXPECT_EQ(fill(0.6f, 3).fragments, kills ? 16u : 10u);
      EXPECT_EQ(picture(), "3333 3223 3223 3223");
      framebuffer.depth_stencil.aspect = Aspect::Stencil;
      EXPECT_EQ(load_texel(framebuffer.depth_stencil, {1, 1}).bits[0], 1u);
      EXPECT_EQ(load_texel(framebuffer.depth_stencil, {0, 0}).bits[0], 0u);
   }
}

TEST_F(Drawing, ShadesAndResolvesSamples)
{
   reset(4);
   engine.shaders.per_sample = true;
   run(Topology::TriangleList, {{-1, -1, 0, 1, 0}, {1, -1, 0, 1, 4}, {-1, 1, 0, 1, 0}});
   EXPECT_EQ(color.get({.x = 1, .sample = 1}), 1.875f);
   const TestImage resolved({Format::R32_SFLOAT, {4, 4}});
   resolve(resolved.view, color.view);
   EXPECT_EQ(resolved.get({3, 0}), (3.375f + 3.125f) / 4);
}

TEST_F(Drawing, SkipsQuadsThatNobodyLooksAt)
{
   const Rect regions[] = {{1, 1, 1, 1}, {3, 2, 5, 1}};
   fill(0, 1, {.regions = regions});
   EXPECT_EQ(picture(), "1100 1100 0011 0011");
   EXPECT_EQ(fill(0, 1, {.regions = std::span<const Rect>()}).fragments, 0u);
   engine.shaders.fragment_writes_memory = true;
   EXPECT_EQ(fill(0, 1, {.regions = regions}).fragments, 16u);
}

TEST_F(Drawing, RefusesWhatItCannotDraw)
{
   Allocation position(16);
   position.memory().store(8, 4, 0, true);
   state.attributes = {{0, Format::R32G32B32A32_SFLOAT, position.memory()}};
   EXPECT_THROW(draw(engine, {}, state, framebuffer, {.count = 3}), Fault);
   framebuffer.width = 5;
   EXPECT_THROW(fill(0, 1), Error);
   EXPECT_THROW(draw(engine, {}, state, {.width = 1 << 16, .height = 1}, {}), Unsupported);
}

} // namespace
} // namespace halfpipe::device
