#include "execution/device/scan.h"

#include <cassert>

namespace halfpipe::device {
namespace {

/// The pixels from (left, top) up to but without (right, bottom).
Rect between(int64_t left, int64_t top, int64_t right, int64_t bottom)
{
   return {static_cast<int32_t>(left), static_cast<int32_t>(top),
           static_cast<uint32_t>(std::max(left, right) - left),
           static_cast<uint32_t>(std::max(top, bottom) - top)};
}

} // namespace

std::array<float, 2> sample_position(unsigned samples, unsigned index)
{
   constexpr std::array<float, 2> two[] = {{0.75f, 0.75f}, {0.25f, 0.25f}};
   constexpr std::array<float, 2> four[] = {
      {0.375f, 0.125f}, {0.875f, 0.375f}, {0.125f, 0.625f}, {0.625f, 0.875f}};
   return samples == 4 ? four[index % 4] : samples == 2 ? two[index % 2] : std::array{0.5f, 0.5f};
}

QuadFilter::QuadFilter(const Rect& target, const std::optional<std::span<const Rect>>& regions)
   : bounds_(target)
{
   if (!regions)
      return;

   std::vector<Rect> visible;
   int64_t left = target.right(), top = target.bottom(), right = 0, bottom = 0;
   for (const Rect& region : *regions) {
      const Rect rect = target.intersection(region);
      if (rect.empty())
         continue;
      visible.push_back(rect);
      left = std::min<int64_t>(left, rect.x & ~1);
      top = std::min<int64_t>(top, rect.y & ~1);
      right = std::max(right, (rect.right() + 1) & ~1);
      bottom = std::max(bottom, (rect.bottom() + 1) & ~1);
   }

   bounds_ = between(left, top, right, bottom);
   wanted_.resize(size_t{bounds_.width / 2} * (bounds_.height / 2));
   for (const Rect& rect : visible) {
      for (int32_t y = rect.y & ~1; y < rect.bottom(); y += 2)
         std::fill(&wanted_[index(rect.x, y)], &wanted_[index(rect.right() - 1, y)] + 1, 1);
   }
}

Scanner::Scanner(const Shape& shape, const Rect& scissor, unsigned samples) : samples_(samples)
{
   const auto& outline = shape.outline;
   const int64_t turn = doubled_area(outline[0], outline[1], outline[2]) > 0 ? 1 : -1;
   Point low = outline[0], high = outline[0];
   for (unsigned n = 0; n < outline.size(); ++n) {
      const Point from = outline[n];
      const Point to = outline[(n + 1) % outline.size()];
      low = {std::min(low.x, from.x), std::min(low.y, from.y)};
      high = {std::max(high.x, from.x), std::max(high.y, from.y)};

      const Point inward = {turn * (from.y - to.y), turn * (to.x - from.x)};
      const bool is_top_or_left = inward.x > 0 || (inward.x == 0 && inward.y > 0);
      Edge edge{inward.x * subpixels, inward.y * subpixels, {}};
      for (unsigned s = 0; s < samples; ++s) {
         const auto [x, y] = sample_position(shape.whole_pixels ? 1 : samples, s);
         edge.at_sample[s] = inward.x * (static_cast<int64_t>(x * subpixels) - from.x) +
                             inward.y * (static_cast<int64_t>(y * subpixels) - from.y) -
                             !is_top_or_left;
      }
      edges_.push_back(edge);
   }
   bounds_ = scissor.intersection(between(low.x / subpixels, low.y / subpixels,
                                          high.x / subpixels + 1, high.y / subpixels + 1));
}

QuadCoverage Scanner::coverage(int32_t x, int32_t y) const
{
   assert(x % 2 == 0 && y % 2 == 0);
   QuadCoverage covered{};
   for (unsigned s = 0; s < samples_; ++s) {
      // A pixel is outside if any edge sets the sign bit.
      std::array<int64_t, 4> signs{};
      for (const Edge& edge : edges_) {
         const int64_t first = edge.at_sample[s] + edge.per_x * x + edge.per_y * y;
         signs[0] |= first;
         signs[1] |= first + edge.per_x;
         signs[2] |= first + edge.per_y;
         signs[3] |= first + edge.per_x + edge.per_y;
      }
      for (unsigned p = 0; p < 4; ++p)
         covered[p] |= (signs[p] >= 0) << s;
   }

   if (x < bounds_.x)
      covered[0] = covered[2] = 0;
   if (x + 1 >= bounds_.right())
      covered[1] = covered[3] = 0;
   if (y < bounds_.y)
      covered[0] = covered[1] = 0;
   if (y + 1 >= bounds_.bottom())
      covered[2] = covered[3] = 0;
   return covered;
}

} // namespace halfpipe::device
