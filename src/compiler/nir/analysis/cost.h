#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// Roughly what an instruction costs once it is lowered, by the target's table. What a GPU folds
/// into an operand costs nothing.
SlotCost estimate_cost(const Shader& shader, const Instr& instr);

} // namespace halfpipe::nir
