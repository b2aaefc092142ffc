#include "execution/simulator/runtime/vertex_stage.h"

namespace halfpipe::runtime {
namespace {

using device::Word;
using sim::Cell;

std::span<Word> words_of(device::Vertex& vertex, Output::Kind kind)
{
   switch (kind) {
   case Output::Kind::Position: return vertex.position;
   case Output::Kind::PointSize: return {&vertex.point_size, 1};
   case Output::Kind::Layer: return {&vertex.layer, 1};
   case Output::Kind::ViewportIndex: return {&vertex.viewport_index, 1};
   case Output::Kind::ClipDistance: return vertex.clip_distances;
   case Output::Kind::CullDistance: return vertex.cull_distances;
   case Output::Kind::Varying: return vertex.varyings;
   default: return {};
   }
}

} // namespace

Word& place_of(device::Vertex& vertex, const Output& output, unsigned component)
{
   const std::span<Word> words = words_of(vertex, output.kind);
   if (output.index + component >= words.size())
      sim::illegal("a vertex program declares an output that a vertex does not have");
   return words[output.index + component];
}

void VertexStage::shade(std::span<const device::VertexInput> inputs,
                        std::span<device::Vertex> outputs, uint32_t view_index)
{
   for (size_t first = 0; first < inputs.size(); first += program.wave_size) {
      const size_t count = std::min<size_t>(program.wave_size, inputs.size() - first);
      wave_.start(count);
      preload(inputs.subspan(first, count), view_index);
      wave_.run();
      read_outputs(outputs.subspan(first, count));
   }
}

void VertexStage::preload(std::span<const device::VertexInput> inputs, uint32_t view_index)
{
   for (const Attribute& attribute : program.attributes) {
      for_each_bit(attribute.mask & 0xf, [&](unsigned channel) {
         sim::Values values;
         for (unsigned fiber = 0; fiber < inputs.size(); ++fiber) {
            const device::Texel& texel = inputs[fiber].attributes[attribute.location];
            values.set(fiber, texel.bits[channel], texel.undefined >> channel & 1);
         }
         wave_.registers.write(Cell::of(attribute.reg.number + channel, false), values);
      });
   }
   for (const Preload& preload : program.preloads) {
      sim::Values values;
      for (unsigned fiber = 0; fiber < inputs.size(); ++fiber) {
         values.set(fiber, preload.kind == Preload::Kind::VertexId     ? inputs[fiber].vertex_index
                           : preload.kind == Preload::Kind::InstanceId ? inputs[fiber].instance
                                                                       : view_index);
      }
      wave_.registers.write(Cell::of(preload.reg.number, false), values);
   }
}

void VertexStage::read_outputs(std::span<device::Vertex> vertices) const
{
   for (const Output& output : program.outputs) {
      for_each_bit(output.mask, [&](unsigned component) {
         const Cell cell = Cell::of(output.reg.number + component, false);
         const sim::Mask undefined = wave_.registers.undefined(cell).any();
         for (unsigned fiber = 0; fiber < vertices.size(); ++fiber) {
            place_of(vertices[fiber], output, component) = {wave_.registers.read(cell, fiber),
                                                            sim::has_invocation(undefined, fiber)};
         }
      });
   }
}

} // namespace halfpipe::runtime
