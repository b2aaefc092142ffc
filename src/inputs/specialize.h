// Gives specialization constants the values that a user wrote as text.

#pragma once

#include "inputs/inputs.h"

namespace halfpipe::inputs {

/// A value is written as in C, or is `true` or `false`. Throws an Error if no stage has the
/// constant, or if its type cannot hold the value.
void specialize(std::span<StageSource> stages, std::span<const SpecValue> values);

} // namespace halfpipe::inputs
