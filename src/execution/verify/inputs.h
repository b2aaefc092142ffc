// Seeded inputs. The same declarations and seed always give the same ones.

#pragma once

#include "execution/verify/declarations.h"
#include "execution/verify/random.h"

namespace halfpipe::verify {

/// Each seed draws from ranges of its own. The later ones are narrower, for shaders that index or
/// loop by what they read. The last two have whole floats, for those that take a mode as one.
constexpr unsigned seed_count = 10;

/// What the floats of a seed are like. The last two are what inexact rewrites get wrong.
enum class Floats : uint8_t {
   Moderate,
   NearlyEqual, ///< Mostly large, and a few ulps apart.
   Extreme,     ///< Some are zeros, infinities, NaN, or near the ends of the range.
};

/// A seed with the ranges of `seed`, which is below seed_count, but with such floats among them.
constexpr unsigned seed_with(Floats floats, unsigned seed)
{
   return seed + seed_count * static_cast<unsigned>(floats);
}

/// Integers are small.
uint64_t draw_scalar(Random& random, unsigned seed, const Scalar& scalar);

/// The memory that one run of a pipeline reads and writes.
class Memories {
public:
   struct Block {
      std::string name;
      const Contents* contents; ///< Null if its type is not known.
      device::Allocation allocation;
      device::Memory memory = allocation.memory();
   };

   Memories(const Declarations& declarations, unsigned seed);
   Memories(const Memories&) = delete;
   Memories& operator=(const Memories&) = delete;

   const device::Bindings& bindings() const { return bindings_; }
   std::span<const Block> blocks() const { return blocks_; }

private:
   void bind(const Resource& resource);
   device::Descriptor make_descriptor(const Resource& resource, uint32_t element);
   device::Sampler make_sampler(const Resource& resource);
   void fill(device::Memory memory, const Contents& contents);
   uint64_t make_pointer();

   unsigned seed_;
   Random random_;
   std::vector<Block> blocks_;
   std::vector<uint64_t> pointers_;
   device::AddressSpace addresses_;
   device::Bindings bindings_;
};

std::vector<device::VertexInput> make_vertex_inputs(const Declarations& declarations, unsigned seed,
                                                    unsigned count);

/// For a fragment shader that has no vertex shader.
void make_varyings(const Declarations& declarations, unsigned seed,
                   std::span<device::Vertex> vertices);

/// What the rasterizer would write into each vertex.
void make_generated_varyings(std::span<const GeneratedVarying> varyings, unsigned seed,
                             std::span<device::Vertex> vertices);

/// Quads of `primitives`, some partly covered, each at pixels of its own.
void make_quads(std::span<const device::Primitive> primitives, unsigned seed,
                device::QuadBatch& batch);

} // namespace halfpipe::verify
