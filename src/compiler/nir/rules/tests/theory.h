#pragma once

#include "compiler/nir/shader.h"

#include <z3++.h>

namespace halfpipe::nir::rules {

/// Every value is a bit vector, booleans too. Returns none for an opcode that is in neither theory.
std::optional<z3::expr> translate(const Instr& alu, std::span<const z3::expr> sources,
                                  FloatMode mode);

} // namespace halfpipe::nir::rules
