#include "execution/verify/seeded_run.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace halfpipe::verify {
namespace {

constexpr unsigned triangle_count = 8;

/// Copies each vertex's layer into its varying, as the rasterizer does. A random value would not
/// do, since the compiler knows that the layer is 0 unless the producer writes it.
void pass_on_layers(std::span<const GeneratedVarying> generated, std::span<device::Vertex> vertices)
{
   for (const auto [kind, slot] : generated) {
      for (device::Vertex& vertex : vertices) {
         if (kind == GeneratedVarying::Kind::Layer)
            vertex.varyings[slot] = vertex.layer.undefined ? device::Word::of(0) : vertex.layer;
      }
   }
}

device::NumericType numeric_type(nir::BaseType base)
{
   using enum device::NumericType;
   return base == nir::BaseType::Float ? Float : base == nir::BaseType::Int ? Sint : Uint;
}

device::Launch make_launch(const Declarations& declarations, const device::Bindings& bindings,
                           unsigned seed)
{
   // Odd seeds have one workgroup, for shaders that expect no more.
   device::Launch launch = {.bindings = &bindings,
                            .grid = {.count = {2 - seed % 2, 1, 1}, .workgroup_size = {8, 1, 1}},
                            .framebuffer_height = 16};
   if (seed == 0) {
      launch.draw_id = 1;
      launch.base_vertex = 2;
      launch.base_instance = 3;
   }
   for (const Scalar& output : declarations.outputs) {
      if (output.offset / 4 < launch.color_types.size())
         launch.color_types[output.offset / 4] = numeric_type(output.base);
   }
   return launch;
}

/// The w that all vertices share, or none if they differ. The sign of a zero is ignored, and so is
/// a NaN, since a compiler that drops a product with zero changes both.
std::optional<float> common_w(std::span<const device::Vertex> vertices)
{
   float common = NAN;
   for (const device::Vertex& vertex : vertices) {
      const device::Word word = vertex.position[3];
      const float w = word.as_float();
      if (word.undefined || std::islessgreater(w, common))
         return std::nullopt;
      if (std::isnan(common) || word.bits == 0)
         common = w;
   }
   return common;
}

/// Where w is the same at every vertex there is no perspective, and the compiler may count on that.
void remove_perspective(std::span<const device::Vertex> vertices, device::QuadBatch& batch)
{
   const std::optional<float> w = common_w(vertices);
   if (!w)
      return;
   constexpr auto kinds = static_cast<unsigned>(device::Barycentric::LinearPixel);
   std::copy_n(batch.barycentrics.begin(), kinds, batch.barycentrics.begin() + kinds);
   batch.center_w.fill(*w);
   batch.rcp_w.fill(1 / *w);
}

} // namespace

device::InvocationMask SeededRun::vertices_of_fragment(unsigned invocation)
{
   return device::first_invocations(3) << 3 * (invocation / 4 % triangle_count);
}

SeededRun::SeededRun(const Declarations& declarations, unsigned seed, device::Engine& engine)
   : declarations(declarations), memory(declarations, seed), seed_(seed)
{
   const device::Launch launch = make_launch(declarations, memory.bindings(), seed);
   for (const Stage stage : all_stages) {
      if (declarations.has(stage))
         run_stage(stage, engine, launch);
   }
}

void SeededRun::run_stage(Stage stage, device::Engine& engine, const device::Launch& launch)
{
   switch (stage) {
   case Stage::Vertex:
      begin_draw(engine, launch);
      engine.shade_vertices(make_vertex_inputs(declarations, seed_, vertices.size()), vertices);
      return;
   case Stage::Fragment:
      if (vertices.empty()) {
         begin_draw(engine, launch);
         make_up_vertices();
      }
      return shade_quads(engine);
   case Stage::Compute: return device::dispatch(engine, memory.bindings(), launch.grid);
   }
}

void SeededRun::begin_draw(device::Engine& engine, const device::Launch& launch)
{
   engine.begin(launch);
   vertices.assign(3 * triangle_count,
                   {.varyings = std::vector<device::Word>(engine.interface().varying_slots)});
}

/// For a fragment shader that has no producer.
void SeededRun::make_up_vertices()
{
   make_varyings(declarations, seed_, vertices);
   for (size_t i = 0; i < vertices.size(); ++i)
      vertices[i].layer = device::Word::of(i / 3 % 3);
}

void SeededRun::shade_quads(device::Engine& engine)
{
   make_generated_varyings(engine.interface().generated_varyings, seed_, vertices);
   pass_on_layers(engine.interface().generated_varyings, vertices);
   std::array<device::Primitive, triangle_count> triangles;
   for (unsigned i = 0; i < triangle_count; ++i) {
      const device::Vertex* first = &vertices[3 * i];
      triangles[i] = {{first, first + 1, first + 2}, first, i % 3 != 0};
   }

   const auto batch = std::make_unique<device::QuadBatch>();
   make_quads(triangles, seed_, *batch);
   remove_perspective(vertices, *batch);
   for (unsigned invocation = 0; invocation < batch->size(); ++invocation)
      covered |= device::InvocationMask{batch->coverage[invocation]} << invocation;
   engine.shade_quads(*batch, fragments);
}

} // namespace halfpipe::verify
