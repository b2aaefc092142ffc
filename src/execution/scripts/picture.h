// What a test drew, for people to look at.

#pragma once

#include "execution/device/image.h"

#include <string>

namespace halfpipe::scripts {

struct Picture {
   uint32_t width = 0;
   uint32_t height = 0;
   std::vector<uint8_t> rgba; ///< The top row first. Empty if the test has no picture.
};

/// The first level of `view`. Pixels with an undefined colour are magenta.
Picture take_picture(const device::ImageView& view, bool first_row_is_bottom);

std::string encode_png(const Picture& picture);

} // namespace halfpipe::scripts
