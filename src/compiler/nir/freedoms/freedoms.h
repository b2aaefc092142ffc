// The passes that take float freedoms away from the instructions that must not have them. They run
// before any rewrite that would use a freedom. docs/floats.md gives the reasons.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// Takes freedoms from what feeds a position or an invariant output.
bool propagate_invariant(Shader& shader);

/// Keeps the products with zero by which a shader tests for an infinity or a NaN.
bool keep_nan_tests(Shader& shader);

} // namespace halfpipe::nir
