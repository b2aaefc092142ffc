// The passes that the algebraic rule tables drive. docs/rules.md describes the tables. Each pass
// may leave dead instructions behind.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// The forward sweep: folds constants, merges equal values, drops trivial phis, and applies the
/// early rules. Dead instructions count as uses, so it does best after they have been removed.
bool opt_algebraic(Shader& shader);

/// Expands the ALU opcodes that the hardware lacks. Needs 64 and 8-bit arithmetic lowered first.
bool lower_alu(Shader& shader);

/// Forms the hardware's own operations, which hide from the early rules what they were made of.
/// Needs lower_alu first. It expands 32-bit imul, so it must follow every pass that builds one.
bool opt_algebraic_late(Shader& shader);

} // namespace halfpipe::nir
