#pragma once

#include <cstdint>

namespace halfpipe {

enum class Rounding : uint8_t { NearestEven, TowardZero, Up, Down };

/// The value of an IEEE binary16, exactly.
float half_to_float(uint16_t bits);

/// Rounds once to an IEEE binary16, keeping denormals. Every NaN becomes 0x7e00.
uint16_t to_half(double value, Rounding rounding = Rounding::NearestEven);

} // namespace halfpipe
