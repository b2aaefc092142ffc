// Checks a draw's state, and assembles its shaded vertices into primitives.

#include "execution/device/rasterizer.h"
#include "execution/device/vertex_stage.h"
#include "util/error.h"

#include <cmath>

namespace halfpipe::device {
namespace {

/// In pixels. With the guard band, it keeps the edge functions within 64 bits.
constexpr uint32_t viewport_limit = 32768;

void check_attachment(const ImageView& view, const Framebuffer& framebuffer, uint32_t layers)
{
   if (!view)
      return;
   const Image& image = view.image;
   const Extent extent = view.extent();
   if (extent.width < framebuffer.width || extent.height < framebuffer.height) {
      fail("an attachment of {}x{} pixels is smaller than its framebuffer of {}x{}", extent.width,
           extent.height, framebuffer.width, framebuffer.height);
   }
   if (image.samples != framebuffer.samples)
      fail("an attachment has {} samples, and its framebuffer {}", image.samples,
           framebuffer.samples);
   if (view.layers < layers)
      fail("an attachment has {} layers, and the draw needs {}", view.layers, layers);
   const unsigned bytes = format_info(view.format).bytes;
   if (bytes == 0 || bytes != format_info(image.format).bytes ||
       image.offset_of(view.base_level, view.base_layer + layers) > image.memory.size)
      fail("an attachment of format {} does not fit its memory", format_info(view.format).name);
}

void check(const GraphicsState& state, const Framebuffer& framebuffer, const Draw& call)
{
   if (framebuffer.samples != 1 && framebuffer.samples != 2 && framebuffer.samples != 4)
      unsupported("a framebuffer can have 1, 2 or 4 samples, not {}", framebuffer.samples);
   if (std::max(framebuffer.width, framebuffer.height) > viewport_limit) {
      unsupported("a framebuffer of {}x{} pixels is larger than {} a side", framebuffer.width,
                  framebuffer.height, viewport_limit);
   }
   const uint32_t layers = call.view ? *call.view + 1 : framebuffer.layers;
   for (const ImageView& view : framebuffer.colors)
      check_attachment(view, framebuffer, layers);
   check_attachment(framebuffer.depth_stencil, framebuffer, layers);

   for (const VertexAttribute& attribute : state.attributes) {
      if (attribute.location >= max_attributes)
         fail("vertex attributes end at location {}, not {}", max_attributes - 1,
              attribute.location);
   }
   for (const Viewport& viewport : state.viewports) {
      for (const float value : {viewport.x, viewport.y, viewport.width, viewport.height}) {
         if (!(std::abs(value) <= viewport_limit) || viewport.width < 0)
            fail("a viewport of {}x{} at ({}, {}) is out of range", viewport.width, viewport.height,
                 viewport.x, viewport.y);
      }
   }
   if (call.indices &&
       (!std::has_single_bit(call.indices->index_bytes) || call.indices->index_bytes > 4))
      fail("an index can have 1, 2 or 4 bytes, not {}", call.indices->index_bytes);
}

/// A primitive, as indices into the vertices since the last restart.
struct Assembled {
   uint32_t count;
   std::array<uint32_t, 3> corners;
   uint32_t first_provoking;
};

/// The primitive that the vertex with index `n` completes, if any.
std::optional<Assembled> completed_by(Topology topology, uint32_t n)
{
   const auto when = [](bool is_complete, const Assembled& primitive) {
      return is_complete ? std::optional(primitive) : std::nullopt;
   };
   switch (topology) {
   case Topology::PointList: return Assembled{1, {n}, n};
   case Topology::LineList: return when(n % 2 == 1, {2, {n - 1, n}, n - 1});
   case Topology::LineStrip: return when(n >= 1, {2, {n - 1, n}, n - 1});
   case Topology::TriangleList: return when(n % 3 == 2, {3, {n - 2, n - 1, n}, n - 2});
   case Topology::TriangleStrip: return when(n >= 2, {3, {n - 2, n - 1 + n % 2, n - n % 2}, n - 2});
   case Topology::TriangleFan: break;
   }
   return when(n >= 2, {3, {n - 1, n, 0}, n - 1});
}

/// Returns the number of primitives.
uint32_t assemble(std::span<const Vertex* const> sequence, const GraphicsState& state,
                  Rasterizer& rasterizer)
{
   uint32_t primitives = 0;
   size_t start = 0;
   for (size_t n = 0; n < sequence.size(); ++n) {
      if (!sequence[n]) {
         start = n + 1;
         continue;
      }
      const std::optional<Assembled> primitive = completed_by(state.topology, n - start);
      if (!primitive)
         continue;
      std::array<const Vertex*, 3> vertices{};
      for (uint32_t corner = 0; corner < primitive->count; ++corner)
         vertices[corner] = sequence[start + primitive->corners[corner]];
      const bool takes_first = state.raster.provoking_vertex == ProvokingVertex::First;
      if (!state.raster.discard)
         rasterizer.add({vertices.data(), primitive->count},
                        *sequence[takes_first ? start + primitive->first_provoking : n],
                        primitives);
      ++primitives;
   }
   rasterizer.flush();
   return primitives;
}

} // namespace

DrawCounts draw(Cores& cores, const Bindings& bindings, const GraphicsState& state,
                const Framebuffer& framebuffer, const Draw& call)
{
   check(state, framebuffer, call);
   Launch launch{.bindings = &bindings,
                 .draw_id = call.draw_id,
                 .base_vertex = call.indices ? call.indices->vertex_offset : call.first,
                 .base_instance = call.first_instance,
                 .view_index = call.view.value_or(0),
                 .framebuffer_width = framebuffer.width,
                 .framebuffer_height = framebuffer.height,
                 .samples = framebuffer.samples};
   for (unsigned n = 0; n < max_color_attachments; ++n) {
      const ImageView& view = framebuffer.colors[n];
      launch.color_types[n] = view.numeric_type();
      const Encoding encoding = format_info(view.format).channels[0].encoding;
      launch.unorm_colors |= (encoding == Encoding::Unorm || encoding == Encoding::Srgb) << n;
   }
   cores.begin(launch);

   DrawCounts counts;
   Rasterizer rasterizer(cores, state, framebuffer, call, counts);
   for (uint32_t instance = 0; instance < call.instances; ++instance) {
      const ShadedVertices shaded = shade_instance(cores, state, call, instance);
      counts.vertices += shaded.vertices.size();
      counts.primitives += assemble(shaded.sequence, state, rasterizer);
   }
   return counts;
}

DrawCounts draw(Engine& engine, const Bindings& bindings, const GraphicsState& state,
                const Framebuffer& framebuffer, const Draw& call)
{
   Cores one(engine);
   return draw(one, bindings, state, framebuffer, call);
}

} // namespace halfpipe::device
