// What was drawn, for people to look at.

#pragma once

#include "execution/device/image.h"

#include <string>

namespace halfpipe::device {

struct Picture {
   uint32_t width = 0;
   uint32_t height = 0;
   std::vector<uint8_t> rgba; ///< The top row first. Empty if there is no picture.
};

/// The first level of `view`. Pixels with an undefined colour are magenta.
Picture take_picture(const ImageView& view, bool first_row_is_bottom);

std::string encode_png(const Picture& picture);

} // namespace halfpipe::device
