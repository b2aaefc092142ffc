// The passes that the rule tables drive. docs/rules.md describes the tables.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// The forward sweep: folds constants, merges equal values, applies the early rules, and drops
/// trivial phis and unused ALU instructions.
bool opt_algebraic(Shader& shader);

/// Gives division, pow, sin and the like their one expansion. Only IR that was built verbatim still
/// has them.
bool approximate_alu(Shader& shader);

/// Expands the ALU opcodes of 16 and 32 bits that the hardware lacks, and touches no others.
bool lower_alu(Shader& shader);

/// The forward sweep with the late rules, which form the hardware's own operations. It expands
/// 32-bit imul, so it must follow every pass that builds one.
bool opt_algebraic_late(Shader& shader);

} // namespace halfpipe::nir
