#pragma once

#include "adreno/isa/gpu.h"
#include "compiler/nir/shader.h"

namespace halfpipe::adreno {

/// Runs nir::opt_preamble with the room that the constant file has left. Returns whether the shader
/// now has a preamble.
bool make_preamble(nir::Shader& shader, const isa::GpuInfo& gpu);

} // namespace halfpipe::adreno
