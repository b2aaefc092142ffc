#pragma once

#include <cstdint>
#include <vector>

namespace halfpipe::clc {

/// Decorates each division and sqrt of floats with FPRoundingMode RTE. clang knows when they must
/// be correctly rounded, but the translator drops what it says.
void ask_for_correct_rounding(std::vector<uint32_t>& words);

} // namespace halfpipe::clc
