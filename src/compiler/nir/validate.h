#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// Checks what docs/ir.md says of sizes, sources, dominance, edges and phis, in linear time.
/// Throws an Error that names the first instruction or block at fault.
void validate(const Shader& shader);

} // namespace halfpipe::nir
