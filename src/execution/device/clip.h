// Clipping. The device does not know the types of varyings, so it cannot interpolate them for a new
// corner. Instead a corner carries its barycentric weights in the original primitive, and fragments
// are interpolated from the original vertices.

#pragma once

#include "execution/device/engine.h"
#include "execution/device/state.h"
#include "util/small_vector.h"

namespace halfpipe::device {

struct ClipCorner {
   std::array<double, 4> position;
   double i; ///< The weight of vertex 1.
   double j; ///< The weight of vertex 2.
};

using ClipPolygon = SmallVector<ClipCorner, 8>;

/// What is left of a point, a line or a triangle, or nothing if it is culled. In x and y, lines and
/// triangles are clipped only to a guard band around the viewport. That is enough to keep the
/// rasterizer's numbers in range.
ClipPolygon clip(std::span<const Vertex* const> vertices, const ShaderInterface& shaders,
                 const RasterState& state, Warnings* warnings);

} // namespace halfpipe::device
