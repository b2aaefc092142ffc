#include "execution/scripts/pixel_probe.h"

#include "util/bits.h"
#include "util/error.h"

#include <cmath>

namespace halfpipe::scripts {
namespace {

using Color = std::array<double, 4>;

Color color_of(const device::Texel& texel, device::NumericType type)
{
   Color color;
   for (unsigned c = 0; c < 4; ++c) {
      switch (type) {
      case device::NumericType::Float: color[c] = texel.as_float(c); break;
      case device::NumericType::Uint: color[c] = texel.bits[c]; break;
      case device::NumericType::Sint: color[c] = static_cast<int32_t>(texel.bits[c]); break;
      }
   }
   return color;
}

std::string describe(const Color& color, unsigned channels, unsigned undefined = 0)
{
   std::string text;
   for_each_bit(channels, [&](unsigned c) {
      text += text.empty() ? "(" : ", ";
      text += undefined >> c & 1 ? "undefined" : fmt::format("{:.4g}", color[c]);
   });
   return text + ")";
}

bool matches(const Color& color, const PixelProbe& probe)
{
   for (unsigned c = 0; c < 4; ++c) {
      if (probe.channels >> c & 1 && color[c] != probe.expected[c] &&
          !(std::abs(color[c] - probe.expected[c]) <= probe.tolerance[c]))
         return false;
   }
   return true;
}

} // namespace

void check_pixels(const device::ImageView& view, const PixelProbe& probe)
{
   const auto [left, top, width, height] = probe.area;
   const device::Extent extent = view.extent();
   if (left < 0 || top < 0 || uint64_t{width} + left > extent.width ||
       uint64_t{height} + top > extent.height) {
      fail("the {} x {} pixels at ({}, {}) do not lie in the {} x {} picture", width, height, left,
           top, extent.width, extent.height);
   }

   const device::NumericType type = view.numeric_type();
   for (int32_t y = top; y < static_cast<int32_t>(top + height); ++y) {
      for (int32_t x = left; x < static_cast<int32_t>(left + width); ++x) {
         const device::Texel texel = device::load_texel(view, {x, y});
         const Color color = color_of(texel, type);
         if (texel.undefined & probe.channels || !matches(color, probe)) {
            fail("pixel ({}, {}): expected {}, got {}", x, y,
                 describe(probe.expected, probe.channels),
                 describe(color, probe.channels, texel.undefined));
         }
      }
   }
}

} // namespace halfpipe::scripts
