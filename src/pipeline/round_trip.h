#pragma once

#include <cstdint>

namespace halfpipe::pipeline {

/// Whether a compile first takes each module through the optimiser, so that all that tests the
/// compiler tests the optimiser too.
enum class RoundTrip : uint8_t { None, Relaxed, Float16 };

} // namespace halfpipe::pipeline
