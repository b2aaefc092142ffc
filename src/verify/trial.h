// One run of a pipeline on seeded inputs, and what it left behind.
//
// Nothing is rasterized, since made-up positions would cover no pixel. The fragment shader gets
// made-up quads between the engine's own vertices, so its varyings may lie in any slots.

#pragma once

#include "device/engine.h"
#include "verify/inputs.h"

namespace halfpipe::verify {

class Trial {
public:
   /// Throws the engine's Fault.
   Trial(const Declarations& declarations, unsigned seed, device::Engine& engine);

   /// Whether the fragment shader discarded every pixel, so that little is left to compare.
   bool discarded_all() const { return covered && !(covered & ~fragments.killed); }

   const Declarations& declarations;
   Memories memories;
   std::vector<device::Vertex> vertices;
   device::QuadOutputs fragments;
   device::FiberMask covered = 0;

private:
   void shade_vertices(device::Engine& engine);
   void shade_quads(device::Engine& engine);

   unsigned seed_;
};

enum class Varyings : uint8_t { SameSlots, AnySlots };

/// The first output that is defined in `expected` and not the same in `got`. Floats are the same
/// if both are NaN, or if they differ only by a flushed denormal.
std::optional<std::string> first_difference(const Trial& expected, const Trial& got,
                                            Varyings varyings);

} // namespace halfpipe::verify
