// One run of a pipeline on seeded inputs, and its outputs.
//
// Nothing is rasterized, since random positions would cover no pixel. Instead the fragment shader
// gets made-up quads, which interpolate between the vertices that the same engine has shaded. So it
// does not matter in which slots an engine keeps its varyings.

#pragma once

#include "execution/device/engine.h"
#include "execution/verify/inputs.h"

namespace halfpipe::verify {

class SeededRun {
public:
   /// Throws the engine's Fault.
   SeededRun(const Declarations& declarations, unsigned seed, device::Engine& engine);

   /// Whether the fragment shader discarded every pixel, so that little is left to compare.
   bool discarded_all() const { return covered && !(covered & ~fragments.killed); }

   /// A bit for each vertex of the triangle in which a fragment lies.
   static device::InvocationMask vertices_of_fragment(unsigned invocation);

   const Declarations& declarations;
   SeededMemory memory;
   std::vector<device::Vertex> vertices;
   device::QuadOutputs fragments;
   device::InvocationMask covered = 0;

private:
   void run_stage(Stage stage, device::Engine& engine, const device::Launch& launch);
   void begin_draw(device::Engine& engine, const device::Launch& launch);
   void make_up_vertices();
   void shade_quads(device::Engine& engine);

   unsigned seed_;
};

} // namespace halfpipe::verify
