#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// The text form that docs/ir-text.md describes. Names count up in program order, so the text
/// depends only on what the shader holds, and not on how it came to be.
std::string print(const Shader& shader);

} // namespace halfpipe::nir
