#pragma once

#include "compiler/nir/analysis/nesting.h"
#include "util/bit_set.h"

#include <functional>

namespace halfpipe::nir {

using IsOutOfReach = std::function<bool(BlockId definition, BlockId use)>;

/// Prepares for an edit after which some definitions no longer dominate their uses. Each such value
/// is stored to a variable, and each such use loads it. lower_vars_to_ssa later finds the phis.
void demote_values(Shader& shader, const Nesting& nesting, const IsOutOfReach& is_out_of_reach);

/// Makes each value that is defined in one of `loops` and used after it travel through a variable,
/// so that the loop's body can be copied freely. lower_vars_to_ssa then finds the phis. None of the
/// loops may hold another loop.
void demote_loop_results(Shader& shader, const Nesting& nesting, const BitSet& loops);

} // namespace halfpipe::nir
