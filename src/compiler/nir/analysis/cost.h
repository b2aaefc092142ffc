#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// Roughly how many issue slots an instruction takes once lowered, for passes that weigh one form
/// of the code against another. What the hardware folds into an operand costs nothing.
unsigned estimate_cost(const Shader& shader, const Instr& instr);

} // namespace halfpipe::nir
