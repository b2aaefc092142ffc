// Checking that a rectangle has one colour, which both script languages do.

#pragma once

#include "execution/device/image.h"

namespace halfpipe::scripts {

struct PixelProbe {
   device::Rect area;
   unsigned channels = 0xf; ///< A bit for each that is checked.
   std::array<double, 4> expected{};
   std::array<double, 4> tolerance{};
};

/// Throws an Error that names the first pixel that is wrong or undefined.
void check_pixels(const device::ImageView& view, const PixelProbe& probe);

} // namespace halfpipe::scripts
