#pragma once

#include "compiler/nir/target.h"

namespace halfpipe::spirv {

/// SPIR-V for any Vulkan driver, as a target of the pass table.
nir::Target target();

} // namespace halfpipe::spirv
