// Each decoder fills in the channels that its format has, for a block's texels row by row. It
// leaves the sRGB curve to its caller.

#pragma once

#include "execution/device/format.h"

#include <span>

namespace halfpipe::device {

using Color = std::array<float, 4>;
using Decoder = void(const FormatInfo& format, Memory block, std::span<Color> texels);

Decoder decode_bc1, decode_bc2, decode_bc3, decode_bc4;  // bc1_to_bc5.cpp
Decoder decode_bc6;                                      // bc6.cpp
Decoder decode_bc7;                                      // bc7.cpp
Decoder decode_etc2, decode_etc2_with_alpha, decode_eac; // etc2.cpp
Decoder decode_astc;                                     // astc.cpp

/// Widens `bits` bits to 8, by repeating the highest. There must be at least 4.
constexpr int replicated(unsigned value, unsigned bits)
{
   return value << (8 - bits) | value >> (2 * bits - 8);
}

} // namespace halfpipe::device
