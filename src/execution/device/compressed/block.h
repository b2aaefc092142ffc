// Texels of compressed images. The codecs follow the Khronos Data Format Specification.

#pragma once

#include "execution/device/format.h"

namespace halfpipe::device {

/// False for a codec whose library the build lacks.
bool can_decode(Codec codec);

/// The texel at (x, y) of the block at the start of `memory`.
Texel decode_texel(const FormatInfo& format, Memory memory, unsigned x, unsigned y);

} // namespace halfpipe::device
