// One run of a pipeline on seeded inputs, and what it left behind.
//
// Nothing is rasterized, since made-up positions would cover no pixel. The fragment shader gets
// made-up quads between the engine's own vertices, so its varyings may lie in any slots.

#pragma once

#include "execution/device/engine.h"
#include "execution/verify/inputs.h"

namespace halfpipe::verify {

class Trial {
public:
   /// Throws the engine's Fault.
   Trial(const Declarations& declarations, unsigned seed, device::Engine& engine);

   /// Whether the fragment shader discarded every pixel, so that little is left to compare.
   bool discarded_all() const { return covered && !(covered & ~fragments.killed); }

   /// A bit for each vertex of the triangle in which a fragment lies.
   static device::InvocationMask vertices_of_fragment(unsigned fiber);

   const Declarations& declarations;
   Memories memories;
   std::vector<device::Vertex> vertices;
   device::QuadOutputs fragments;
   device::InvocationMask covered = 0;

private:
   void shade_vertices(device::Engine& engine);
   void shade_quads(device::Engine& engine);

   unsigned seed_;
};

} // namespace halfpipe::verify
