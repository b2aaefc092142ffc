#include "execution/verify/trial.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace halfpipe::verify {
namespace {

constexpr unsigned triangle_count = 8;

/// As the rasterizer does. The compiler knows that the layer is 0 unless the stage before sets it.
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

/// The w of all vertices, if they have one. A compiler that drops a product with zero changes the
/// sign of some zeros and removes some NaNs, so neither counts as a difference.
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

device::InvocationMask Trial::vertices_of_fragment(unsigned fiber)
{
   return device::first_invocations(3) << 3 * (fiber / 4 % triangle_count);
}

Trial::Trial(const Declarations& declarations, unsigned seed, device::Engine& engine)
   : declarations(declarations), memories(declarations, seed), seed_(seed)
{
   const device::Launch launch = make_launch(declarations, memories.bindings(), seed);
   if (declarations.has(Stage::Compute)) {
      device::dispatch(engine, memories.bindings(), launch.grid);
      return;
   }
   engine.begin(launch);
   shade_vertices(engine);
   if (declarations.has(Stage::Fragment))
      shade_quads(engine);
}

void Trial::shade_vertices(device::Engine& engine)
{
   vertices.assign(3 * triangle_count,
                   {.varyings = std::vector<device::Word>(engine.interface().varying_slots)});
   if (declarations.has(Stage::Vertex)) {
      engine.shade_vertices(make_vertex_inputs(declarations, seed_, vertices.size()), vertices);
      return;
   }
   make_varyings(declarations, seed_, vertices);
   for (size_t i = 0; i < vertices.size(); ++i)
      vertices[i].layer = device::Word::of(i / 3 % 3);
}

void Trial::shade_quads(device::Engine& engine)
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
   for (unsigned fiber = 0; fiber < batch->size(); ++fiber)
      covered |= device::InvocationMask{batch->coverage[fiber]} << fiber;
   engine.shade_quads(*batch, fragments);
}

} // namespace halfpipe::verify
