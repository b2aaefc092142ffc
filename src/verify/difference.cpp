// Finds the first output in which two trials differ, and says where it is.

#include "util/bits.h"
#include "util/format.h"
#include "util/half.h"
#include "verify/trial.h"

#include <algorithm>

namespace halfpipe::verify {
namespace {

using device::Word;
using Difference = std::optional<std::string>;

/// How a word is read.
enum class Reading : uint8_t { Integer, Float, Half, Unknown };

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

std::string show(Word word, Reading reading)
{
   if (word.undefined)
      return "an undefined value";
   if (reading == Reading::Integer)
      return fmt::format("{:#x}", word.bits);
   return fmt::format("{:#x} ({})", word.bits,
                      reading == Reading::Half ? half_to_float(word.bits) : word.as_float());
}

Difference compare(Word expected, Word got, Reading reading)
{
   if (expected.undefined ||
       (!got.undefined && canonical(expected.bits, reading) == canonical(got.bits, reading)))
      return {};
   return fmt::format("expected {}, got {}", show(expected, reading), show(got, reading));
}

Reading output_reading(const Declarations& declarations, uint32_t slot, Reading otherwise)
{
   const auto found = std::ranges::find(declarations.outputs, slot, &Scalar::offset);
   return found == declarations.outputs.end() ? otherwise : reading_of(*found);
}

Difference compare_vertex(const device::Vertex& expected, const device::Vertex& got)
{
   struct BuiltIn {
      const char* name;
      std::span<const Word> expected;
      std::span<const Word> got;
      Reading reading = Reading::Float;
   };
   const BuiltIn built_ins[] = {
      {"position", expected.position, got.position},
      {"point size", {&expected.point_size, 1}, {&got.point_size, 1}},
      {"layer", {&expected.layer, 1}, {&got.layer, 1}, Reading::Integer},
      {"viewport index", {&expected.viewport_index, 1}, {&got.viewport_index, 1}, Reading::Integer},
      {"clip distance", expected.clip_distances, got.clip_distances},
      {"cull distance", expected.cull_distances, got.cull_distances},
   };
   for (const BuiltIn& output : built_ins) {
      for (size_t i = 0; i < output.expected.size(); ++i) {
         if (const Difference found = compare(output.expected[i], output.got[i], output.reading))
            return fmt::format("{}[{}]: {}", output.name, i, *found);
      }
   }
   return {};
}

Difference compare_varyings(const Declarations& declarations, std::span<const Word> expected,
                            std::span<const Word> got)
{
   const bool linked = declarations.has(Stage::Fragment);
   for (uint32_t slot = 0; slot < expected.size(); ++slot) {
      const Reading reading =
         linked ? Reading::Unknown : output_reading(declarations, slot, Reading::Unknown);
      if (const Difference found =
             compare(expected[slot], slot < got.size() ? got[slot] : Word(), reading))
         return fmt::format("varying slot {}: {}", slot, *found);
   }
   return {};
}

Difference compare_vertices(const Trial& expected, const Trial& got, Varyings varyings)
{
   if (!expected.declarations.has(Stage::Vertex))
      return {};
   for (size_t i = 0; i < expected.vertices.size(); ++i) {
      Difference found = compare_vertex(expected.vertices[i], got.vertices[i]);
      if (!found && varyings == Varyings::SameSlots)
         found = compare_varyings(expected.declarations, expected.vertices[i].varyings,
                                  got.vertices[i].varyings);
      if (found)
         return fmt::format("vertex {}, {}", i, *found);
   }
   return {};
}

Difference compare_fragment(const Trial& expected_trial, const Trial& got_trial, unsigned fiber)
{
   const device::QuadOutputs& expected = expected_trial.fragments;
   const device::QuadOutputs& got = got_trial.fragments;
   const bool killed = expected.killed >> fiber & 1;
   if (killed != (got.killed >> fiber & 1))
      return killed ? "which should be discarded, is kept" : "which should be kept, is discarded";
   if (killed)
      return {};

   for (unsigned slot = 0; slot < 4 * expected.colors.size(); ++slot) {
      const auto color = [&](const device::QuadOutputs& outputs) {
         return outputs.colors[slot / 4][slot % 4][fiber];
      };
      // An undeclared colour is a copy of the first.
      if (const Difference found =
             compare(color(expected), color(got),
                     output_reading(expected_trial.declarations, slot, Reading::Float)))
         return fmt::format("colour {}.{}: {}", slot / 4, "xyzw"[slot % 4], *found);
   }
   if (const Difference found = compare(expected.depth[fiber], got.depth[fiber], Reading::Float))
      return "depth: " + *found;
   if (const Difference found =
          compare(expected.sample_mask[fiber], got.sample_mask[fiber], Reading::Integer))
      return "sample mask: " + *found;
   if (const Difference found = compare(expected.stencil_reference[fiber],
                                        got.stencil_reference[fiber], Reading::Integer))
      return "stencil reference: " + *found;
   return {};
}

Difference compare_fragments(const Trial& expected, const Trial& got)
{
   for (unsigned fiber = 0; fiber < device::max_batch_fibers; ++fiber) {
      if (!(expected.covered >> fiber & 1))
         continue;
      if (const Difference found = compare_fragment(expected, got, fiber))
         return fmt::format("fragment {}, {}", fiber, *found);
   }
   return {};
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

Difference compare_block(const Memories::Block& block, const device::Memory& got)
{
   const device::Memory& expected = block.memory;
   for (uint32_t byte = 0; byte < expected.size; ++byte) {
      if (expected.shadow[byte] || (!got.shadow[byte] && expected.bytes[byte] == got.bytes[byte]))
         continue;
      const Piece piece = piece_at(block.contents, byte);
      const auto load = [&](const device::Memory& memory) {
         return Word{static_cast<uint32_t>(memory.load(piece.offset, piece.bytes)),
                     memory.is_undefined(piece.offset, piece.bytes)};
      };
      if (const Difference found = compare(load(expected), load(got), piece.reading))
         return fmt::format("{}, byte {}: {}", block.name, piece.offset, *found);
   }
   return {};
}

} // namespace

Difference first_difference(const Trial& expected, const Trial& got, Varyings varyings)
{
   Difference found = compare_vertices(expected, got, varyings);
   if (!found)
      found = compare_fragments(expected, got);
   const std::span<const Memories::Block> blocks = expected.memories.blocks();
   for (size_t i = 0; !found && i < blocks.size(); ++i)
      found = compare_block(blocks[i], got.memories.blocks()[i].memory);
   return found;
}

} // namespace halfpipe::verify
