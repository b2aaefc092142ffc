// Finds the samples that a shape covers, a quad at a time.

#pragma once

#include "execution/device/shape.h"

namespace halfpipe::device {

/// The samples covered in each pixel of a quad.
using QuadCoverage = std::array<uint8_t, 4>;

/// Picks the quads that touch Draw::regions. The others need not be shaded.
class QuadFilter {
public:
   /// Without `regions`, it picks every quad of `target`.
   QuadFilter(const Rect& target, const std::optional<std::span<const Rect>>& regions);

   const Rect& bounds() const { return bounds_; }

   /// (x, y) is a pixel within the bounds.
   bool wants(int32_t x, int32_t y) const { return wanted_.empty() || wanted_[index(x, y)]; }

private:
   size_t index(int32_t x, int32_t y) const
   {
      return size_t{(bounds_.width + 1) / 2} * ((y - bounds_.y) / 2) + (x - bounds_.x) / 2;
   }

   Rect bounds_;
   std::vector<uint8_t> wanted_;
};

/// A sample on an edge is covered if that is a top or a left edge, so shapes that share an edge
/// cover each sample along it once.
class Scanner {
public:
   Scanner(const Shape& shape, const Rect& scissor, unsigned samples);

   /// Holds every covered pixel.
   const Rect& bounds() const { return bounds_; }

   /// `x` and `y` are even.
   QuadCoverage coverage(int32_t x, int32_t y) const;

private:
   /// An edge function: linear in x and y, and not negative on the inner side of the edge.
   struct Edge {
      int64_t per_x;
      int64_t per_y;
      std::array<int64_t, 4> at_sample; ///< In pixel (0, 0).
   };

   SmallVector<Edge, 4> edges_;
   Rect bounds_;
   unsigned samples_;
};

} // namespace halfpipe::device
