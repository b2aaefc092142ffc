#include "execution/verify/difference.h"

#include "adreno/nir/varying_slots.h"
#include "util/bits.h"
#include "util/format.h"
#include "util/half.h"

#include <algorithm>

namespace halfpipe::verify {
namespace {

using device::Word;
using Kind = Place::Kind;

Reading reading_of(const Scalar& scalar)
{
   return scalar.base != nir::BaseType::Float ? Reading::Integer
          : scalar.bytes == 2                 ? Reading::Half
                                              : Reading::Float;
}

uint32_t canonical_float(uint32_t bits, uint32_t sign, uint32_t exponent)
{
   if ((bits & ~sign) > exponent)
      return sign - 1;
   return bits & exponent ? bits : bits & sign;
}

uint32_t canonical(uint32_t bits, Reading reading)
{
   switch (reading) {
   case Reading::Integer: return bits;
   case Reading::Float: return canonical_float(bits, 0x80000000, 0x7f800000);
   case Reading::Half: return canonical_float(bits, 0x8000, 0x7c00);
   case Reading::Unknown: break;
   }
   // Small integers look like denormals and NaNs, so only the NaN that arithmetic makes is special.
   return bits == 0xffc00000 ? 0x7fc00000 : bits;
}

/// A piece of a block, of at most a word, that is compared as one.
struct Piece {
   uint32_t offset;
   unsigned bytes;
   Reading reading;
};

Piece piece_at(const Contents* contents, uint32_t byte)
{
   if (!contents)
      return {byte & ~3u, 4, Reading::Unknown};
   const auto next = std::ranges::upper_bound(contents->scalars, byte, {}, &Scalar::offset);
   if (next == contents->scalars.begin() || byte >= next[-1].offset + next[-1].bytes)
      return {byte, 1, Reading::Integer};
   const Scalar& scalar = next[-1];
   return {scalar.offset + ((byte - scalar.offset) & ~3u), std::min<unsigned>(scalar.bytes, 4),
           reading_of(scalar)};
}

class Comparison {
public:
   Comparison(const Trial& expected, const Trial& got) : expected_(expected), got_(got) {}

   void compare_vertex(uint32_t vertex);
   void compare_varyings(uint32_t vertex);
   void compare_fragment(uint32_t fiber);
   void compare_block(uint32_t number);

   std::vector<Difference> found;

private:
   void compare(Place place, Word expected, Word got, Reading reading)
   {
      const bool is_same = canonical(expected.bits, reading) == canonical(got.bits, reading);
      if (!expected.undefined && (got.undefined || !is_same))
         found.push_back({place, expected, got, reading});
   }

   Reading output_reading(uint32_t slot, Reading otherwise) const
   {
      const std::vector<Scalar>& outputs = expected_.declarations.outputs;
      const auto output = std::ranges::find(outputs, slot, &Scalar::offset);
      return output == outputs.end() ? otherwise : reading_of(*output);
   }

   const Trial& expected_;
   const Trial& got_;
};

void Comparison::compare_vertex(uint32_t vertex)
{
   const device::Vertex& expected = expected_.vertices[vertex];
   const device::Vertex& got = got_.vertices[vertex];
   const auto compare_floats = [&](Kind kind, auto member) {
      for (uint32_t i = 0; i < (expected.*member).size(); ++i)
         compare({kind, vertex, i}, (expected.*member)[i], (got.*member)[i], Reading::Float);
   };
   compare_floats(Kind::Position, &device::Vertex::position);
   compare({Kind::PointSize, vertex}, expected.point_size, got.point_size, Reading::Float);
   compare({Kind::Layer, vertex}, expected.layer, got.layer, Reading::Integer);
   compare({Kind::ViewportIndex, vertex}, expected.viewport_index, got.viewport_index,
           Reading::Integer);
   compare_floats(Kind::ClipDistance, &device::Vertex::clip_distances);
   compare_floats(Kind::CullDistance, &device::Vertex::cull_distances);
}

void Comparison::compare_varyings(uint32_t vertex)
{
   const std::vector<Word>& expected = expected_.vertices[vertex].varyings;
   const std::vector<Word>& got = got_.vertices[vertex].varyings;
   const bool linked = expected_.declarations.has(Stage::Fragment);
   for (uint32_t slot = 0; slot < expected.size(); ++slot) {
      // A high location has moved, once a vertex shader on its own has been through link_stages.
      const uint32_t moved = slot < got.size() ? slot : nir::fixed_slot(slot);
      compare({Kind::Varying, vertex, slot}, expected[slot],
              moved < got.size() ? got[moved] : Word(),
              linked ? Reading::Unknown : output_reading(slot, Reading::Unknown));
   }
}

void Comparison::compare_fragment(uint32_t fiber)
{
   const device::QuadOutputs& expected = expected_.fragments;
   const device::QuadOutputs& got = got_.fragments;
   const bool should_be_killed = device::has_invocation(expected.killed, fiber);
   const bool is_killed = device::has_invocation(got.killed, fiber);
   compare({Kind::Discard, fiber}, Word::of(should_be_killed), Word::of(is_killed),
           Reading::Integer);
   if (should_be_killed || is_killed)
      return;

   // An undeclared colour is a copy of the first.
   for (uint32_t slot = 0; slot < 4 * expected.colors.size(); ++slot) {
      compare({Kind::Colour, fiber, slot}, expected.colors[slot / 4][slot % 4][fiber],
              got.colors[slot / 4][slot % 4][fiber], output_reading(slot, Reading::Float));
   }
   compare({Kind::Depth, fiber}, expected.depth[fiber], got.depth[fiber], Reading::Float);
   compare({Kind::SampleMask, fiber}, expected.sample_mask[fiber], got.sample_mask[fiber],
           Reading::Integer);
   compare({Kind::StencilReference, fiber}, expected.stencil_reference[fiber],
           got.stencil_reference[fiber], Reading::Integer);
}

void Comparison::compare_block(uint32_t number)
{
   const Memories::Block& block = expected_.memories.blocks()[number];
   const device::Memory& expected = block.memory;
   const device::Memory& got = got_.memories.blocks()[number].memory;
   for (uint32_t byte = 0; byte < expected.size; ++byte) {
      if (expected.shadow[byte] || (!got.shadow[byte] && expected.bytes[byte] == got.bytes[byte]))
         continue;
      const Piece piece = piece_at(block.contents, byte);
      const auto load = [&](const device::Memory& memory) {
         return Word{static_cast<uint32_t>(memory.load(piece.offset, piece.bytes)),
                     memory.is_undefined(piece.offset, piece.bytes)};
      };
      compare({Kind::Memory, number, piece.offset}, load(expected), load(got), piece.reading);
      byte = piece.offset + piece.bytes - 1;
   }
}

std::string show(Word word, Reading reading)
{
   if (word.undefined)
      return "an undefined value";
   if (reading == Reading::Integer)
      return fmt::format("{:#x}", word.bits);
   return fmt::format("{:#x} ({})", word.bits,
                      reading == Reading::Half ? half_to_float(word.bits) : word.as_float());
}

std::string name_within_owner(Place place)
{
   const uint32_t i = place.index;
   switch (place.kind) {
   case Kind::Position: return fmt::format("position[{}]", i);
   case Kind::PointSize: return "point size";
   case Kind::Layer: return "layer";
   case Kind::ViewportIndex: return "viewport index";
   case Kind::ClipDistance: return fmt::format("clip distance[{}]", i);
   case Kind::CullDistance: return fmt::format("cull distance[{}]", i);
   case Kind::Varying: return fmt::format("varying slot {}", i);
   case Kind::Discard: return "discard";
   case Kind::Colour: return fmt::format("colour {}.{}", i / 4, "xyzw"[i % 4]);
   case Kind::Depth: return "depth";
   case Kind::SampleMask: return "sample mask";
   case Kind::StencilReference: return "stencil reference";
   case Kind::Memory: return fmt::format("byte {}", i);
   }
   return "";
}

} // namespace

std::vector<Difference> differences(const Trial& expected, const Trial& got, Varyings varyings)
{
   Comparison comparison(expected, got);
   const size_t shaded = expected.declarations.has(Stage::Vertex) ? expected.vertices.size() : 0;
   for (uint32_t vertex = 0; vertex < shaded; ++vertex) {
      comparison.compare_vertex(vertex);
      if (varyings == Varyings::SameSlots)
         comparison.compare_varyings(vertex);
   }
   device::for_each_invocation(expected.covered,
                               [&](unsigned fiber) { comparison.compare_fragment(fiber); });
   for (uint32_t block = 0; block < expected.memories.blocks().size(); ++block)
      comparison.compare_block(block);
   return std::move(comparison.found);
}

std::string describe(const Difference& difference, const Trial& expected)
{
   const Place place = difference.place;
   const std::string owner =
      place.kind == Kind::Memory
         ? expected.memories.blocks()[place.owner].name
         : fmt::format("{} {}", place.is_of_vertex() ? "vertex" : "fragment", place.owner);
   if (place.kind == Kind::Discard) {
      return owner + (difference.expected.bits ? ", which should be discarded, is kept"
                                               : ", which should be kept, is discarded");
   }
   return fmt::format("{}, {}: expected {}, got {}", owner, name_within_owner(place),
                      show(difference.expected, difference.reading),
                      show(difference.got, difference.reading));
}

std::optional<std::string> first_difference(const Trial& expected, const Trial& got,
                                            Varyings varyings)
{
   const std::vector<Difference> all = differences(expected, got, varyings);
   return all.empty() ? std::nullopt : std::optional(describe(all[0], expected));
}

} // namespace halfpipe::verify
