// Tells the device's fixed functions what a compiled program takes and gives.

#pragma once

#include "execution/device/engine.h"

namespace halfpipe::runtime {

/// Adds one stage of a pipeline to `interface`.
void describe(const Program& program, device::ShaderInterface& interface);

} // namespace halfpipe::runtime
