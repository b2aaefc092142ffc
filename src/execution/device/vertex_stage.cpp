#include "execution/device/vertex_stage.h"

#include "util/bits.h"

#include <unordered_map>

namespace halfpipe::device {
namespace {

constexpr uint32_t restart = ~uint32_t{0};

struct VertexList {
   std::vector<uint32_t> indices;  ///< The distinct ones, in the order of their first use.
   std::vector<uint32_t> sequence; ///< Positions in `indices`, or `restart`.
};

VertexList list_vertices(const GraphicsState& state, const Draw& call)
{
   VertexList list;
   if (!call.indices) {
      for (uint32_t i = 0; i < call.count; ++i) {
         list.indices.push_back(call.first + i);
         list.sequence.push_back(i);
      }
      return list;
   }

   const auto& [data, bytes, vertex_offset] = *call.indices;
   std::unordered_map<uint32_t, uint32_t> positions;
   for (uint64_t i = 0; i < call.count; ++i) {
      const uint64_t offset = (call.first + i) * bytes;
      const uint32_t index = data.contains(offset, bytes) ? data.load(offset, bytes) : 0;
      if (state.primitive_restart && index == bit_mask(8 * bytes)) {
         list.sequence.push_back(restart);
         continue;
      }
      const auto [entry, is_new] = positions.try_emplace(index, list.indices.size());
      if (is_new)
         list.indices.push_back(index + vertex_offset);
      list.sequence.push_back(entry->second);
   }
   return list;
}

Texel fetch(const VertexAttribute& attribute, const VertexInput& vertex, uint32_t first_instance)
{
   uint64_t element = vertex.vertex_index;
   if (attribute.per_instance)
      element = first_instance + (attribute.divisor ? vertex.instance / attribute.divisor : 0);

   const FormatInfo& format = format_info(attribute.format);
   const uint64_t offset = element * attribute.stride;
   if (attribute.data.contains(offset, format.bytes))
      return unpack(format, attribute.data.slice(offset));
   std::array<uint8_t, sizeof(Texel::bits)> zeros{};
   return unpack(format, {zeros.data(), zeros.size()});
}

} // namespace

ShadedVertices shade_instance(Cores& cores, const GraphicsState& state, const Draw& call,
                              uint32_t instance)
{
   const VertexList list = list_vertices(state, call);
   ShadedVertices shaded;
   shaded.vertices.resize(list.indices.size(),
                          {.varyings = std::vector<Word>(cores.interface().varying_slots)});

   VertexInput unfetched{.instance = instance};
   unfetched.attributes.fill(Texel::from_floats({0, 0, 0, 1}));
   const uint64_t batches = (list.indices.size() + max_batch_size - 1) / max_batch_size;
   cores.share(batches, [&](unsigned, Engine& engine, uint64_t batch) {
      const size_t first = batch * max_batch_size;
      std::vector<VertexInput> inputs(std::min<size_t>(list.indices.size() - first, max_batch_size),
                                      unfetched);
      for (size_t i = 0; i < inputs.size(); ++i) {
         inputs[i].vertex_index = list.indices[first + i];
         for (const VertexAttribute& attribute : state.attributes)
            inputs[i].attributes[attribute.location] =
               fetch(attribute, inputs[i], call.first_instance);
      }
      engine.shade_vertices(inputs, std::span(shaded.vertices).subspan(first, inputs.size()));
   });

   for (const uint32_t position : list.sequence)
      shaded.sequence.push_back(position == restart ? nullptr : &shaded.vertices[position]);
   return shaded;
}

} // namespace halfpipe::device
