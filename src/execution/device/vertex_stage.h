// Fetches and shades the vertices of one instance of a draw.

#pragma once

#include "execution/device/cores.h"
#include "execution/device/draw.h"

namespace halfpipe::device {

struct ShadedVertices {
   std::vector<Vertex> vertices; ///< An index that is used twice is shaded once.
   /// For each vertex or index of the draw, in order; null where a primitive restarts.
   std::vector<const Vertex*> sequence;
};

ShadedVertices shade_instance(Cores& cores, const GraphicsState& state, const Draw& call,
                              uint32_t instance);

} // namespace halfpipe::device
