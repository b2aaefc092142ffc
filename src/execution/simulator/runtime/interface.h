// Tells the device's fixed functions what a compiled program takes and gives.

#pragma once

#include "execution/device/engine.h"
#include "execution/simulator/executable.h"

namespace halfpipe::runtime {

/// Adds one stage of a pipeline to `interface`.
void describe(const sim::Executable& executable, device::ShaderInterface& interface);

} // namespace halfpipe::runtime
