// A primitive, or a piece of a clipped one, made ready for scanning: a convex outline in fixed
// point, and the planes of the values that vary across it.

#pragma once

#include "execution/device/clip.h"

namespace halfpipe::device {

/// Corners are snapped to this many steps a pixel.
constexpr int64_t subpixels = 256;

struct Point {
   int64_t x;
   int64_t y;
};

/// A linear function of the position in pixels, relative to Shape::origin.
struct Plane {
   double at_origin = 0;
   double per_x = 0;
   double per_y = 0;

   double at(double x, double y) const { return at_origin + per_x * x + per_y * y; }
};

struct Shape {
   SmallVector<Point, 4> outline; ///< In either direction.
   Point origin{};
   bool whole_pixels = false; ///< All samples of a pixel are covered if its centre is.
   Plane depth;
   Plane rcp_w;
   Plane i_over_w;
   Plane j_over_w;
};

/// A clipped corner in the framebuffer.
struct ScreenCorner {
   Point point;
   double depth;
   double rcp_w;
   double i_over_w;
   double j_over_w;
};

ScreenCorner project(const ClipCorner& corner, const Viewport& viewport, ClipDepth clip_depth);

/// Positive if the corners run clockwise when y points down.
int64_t doubled_area(Point a, Point b, Point c);

/// The triangle's area must not be zero.
Shape triangle_shape(const ScreenCorner& a, const ScreenCorner& b, const ScreenCorner& c);

/// The ends must differ.
Shape line_shape(const ScreenCorner& from, const ScreenCorner& to, float width, LineMode mode);

/// A square that has the corner's values all over, for a polygon that is drawn as points.
Shape corner_shape(const ScreenCorner& corner, float size);

/// A square, across which i and j run from 0 to 1 as the point's coordinate does.
Shape point_shape(const ScreenCorner& centre, float size, Origin origin);

} // namespace halfpipe::device
