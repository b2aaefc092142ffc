#pragma once

#include "compiler/nir/shader.h"
#include "halfpipe/compiler.h"

namespace halfpipe::adreno {

/// Moves what is the same for a whole draw into a preamble function.
void prepare(nir::Shader& shader, const Options& options);

} // namespace halfpipe::adreno
