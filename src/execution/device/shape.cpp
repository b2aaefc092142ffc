#include "execution/device/shape.h"

#include <cassert>
#include <cmath>

namespace halfpipe::device {
namespace {

constexpr float largest_size = 4092; // Of a point or a line, in pixels.

int64_t snapped(double pixels)
{
   return std::llrint(pixels * subpixels);
}

/// Half of a point's size or a line's width, in subpixels.
int64_t radius(float size)
{
   return snapped((size >= 1 ? std::min(size, largest_size) : 1) / 2);
}

/// Sets each plane to what `plane_of` makes of that member of the corners.
template <typename PlaneOf>
void set_planes(Shape& shape, PlaneOf plane_of)
{
   shape.depth = plane_of(&ScreenCorner::depth);
   shape.rcp_w = plane_of(&ScreenCorner::rcp_w);
   shape.i_over_w = plane_of(&ScreenCorner::i_over_w);
   shape.j_over_w = plane_of(&ScreenCorner::j_over_w);
}

} // namespace

ScreenCorner project(const ClipCorner& corner, const Viewport& viewport, ClipDepth clip_depth)
{
   const auto [x, y, z, w] = corner.position;
   const double unit_depth = clip_depth == ClipDepth::ZeroToOne ? z / w : (z / w + 1) / 2;
   return {{snapped(viewport.x + (x / w + 1) / 2 * viewport.width),
            snapped(viewport.y + (y / w + 1) / 2 * viewport.height)},
           viewport.min_depth + unit_depth * (double{viewport.max_depth} - viewport.min_depth),
           1 / w,
           corner.i / w,
           corner.j / w};
}

int64_t doubled_area(Point a, Point b, Point c)
{
   return (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
}

Shape triangle_shape(const ScreenCorner& a, const ScreenCorner& b, const ScreenCorner& c)
{
   Shape shape{.outline = {a.point, b.point, c.point}, .origin = a.point};
   const double area = static_cast<double>(doubled_area(a.point, b.point, c.point)) / subpixels;
   assert(area != 0);
   set_planes(shape, [&](double ScreenCorner::*value) {
      const double to_b = b.*value - a.*value;
      const double to_c = c.*value - a.*value;
      return Plane{a.*value,
                   (to_b * (c.point.y - a.point.y) - to_c * (b.point.y - a.point.y)) / area,
                   (to_c * (b.point.x - a.point.x) - to_b * (c.point.x - a.point.x)) / area};
   });
   return shape;
}

Shape line_shape(const ScreenCorner& from, const ScreenCorner& to, float width, LineMode mode)
{
   const Point a = from.point;
   const Point b = to.point;
   assert(a.x != b.x || a.y != b.y);
   // The values vary along this vector, and the line is widened at right angles to it.
   Point run = {b.x - a.x, b.y - a.y};
   if (mode != LineMode::Rectangle)
      run = std::abs(run.x) >= std::abs(run.y) ? Point{run.x, 0} : Point{0, run.y};
   const double length = std::hypot(run.x, run.y);
   const double along_x = run.x / length, along_y = run.y / length;

   const int64_t reach = radius(mode == LineMode::Bresenham ? std::round(width) : width);
   const Point side = {std::llrint(-along_y * reach), std::llrint(along_x * reach)};
   Shape shape{.outline = {{a.x - side.x, a.y - side.y},
                           {b.x - side.x, b.y - side.y},
                           {b.x + side.x, b.y + side.y},
                           {a.x + side.x, a.y + side.y}},
               .origin = a,
               .whole_pixels = mode == LineMode::Bresenham};
   set_planes(shape, [&](double ScreenCorner::*value) {
      const double slope = (to.*value - from.*value) / (length / subpixels);
      return Plane{from.*value, slope * along_x, slope * along_y};
   });
   return shape;
}

Shape corner_shape(const ScreenCorner& corner, float size)
{
   Shape shape = point_shape(corner, size, Origin::UpperLeft);
   set_planes(shape, [&](double ScreenCorner::*value) { return Plane{corner.*value}; });
   return shape;
}

Shape point_shape(const ScreenCorner& centre, float size, Origin origin)
{
   const auto [x, y] = centre.point;
   const int64_t r = radius(size);
   const double slope = centre.rcp_w * subpixels / (2.0 * r);
   return {.outline = {{x - r, y - r}, {x + r, y - r}, {x + r, y + r}, {x - r, y + r}},
           .origin = centre.point,
           .depth = {centre.depth},
           .rcp_w = {centre.rcp_w},
           .i_over_w = {centre.rcp_w / 2, slope, 0},
           .j_over_w = {centre.rcp_w / 2, 0, origin == Origin::UpperLeft ? slope : -slope}};
}

} // namespace halfpipe::device
