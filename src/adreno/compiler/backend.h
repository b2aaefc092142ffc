// The Adreno 6xx backend: lowered NIR in, machine code and launch state out.

#pragma once

#include "adreno/nir/constant_file.h"
#include "halfpipe/compiler.h"

namespace halfpipe::adreno {

/// Compiles the linked stages of one pipeline, which share the constant file. `binning` is the
/// binning variant of the stage that feeds the rasterizer, or null if there is no such stage. Its
/// program follows that stage's. Nothing here changes a value that the IR computes.
std::vector<Program> compile(std::span<const nir::Shader> stages, const nir::Shader* binning,
                             LateDescriptors late, const Options& options);

} // namespace halfpipe::adreno
