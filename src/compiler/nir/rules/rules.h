// The passes that the rule tables drive. docs/rules.md describes the tables.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// The forward sweep: folds constants, merges equal values, applies the early rules, and drops
/// trivial phis and unused ALU instructions.
bool opt_algebraic(Shader& shader);

/// Expands division, pow, sin and whatever else the target only approximates. Until then they are
/// not even folded, so that a constant gets the same result as any other value.
bool approximate_alu(Shader& shader);
/// Whether approximate_alu would change anything.
bool needs_approximations(const Shader& shader);

/// Expands the ALU opcodes of 16 and 32 bits that the target lacks, and touches no others.
bool lower_alu(Shader& shader);

/// The forward sweep with the late rules, which form the target's own operations. They may expand
/// an opcode too, so this must follow every pass that builds arithmetic.
bool opt_algebraic_late(Shader& shader);

} // namespace halfpipe::nir
