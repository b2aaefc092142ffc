#pragma once

#include "compiler/nir/precision/value_facts.h"
#include "util/bit_set.h"

namespace halfpipe::nir {

/// The values that are live where the shader needs the most registers, and for long enough that
/// no schedule would avoid it. Live ranges are taken as intervals of program order.
BitSet find_crowding_values(const Shader& shader, const ShaderFacts& facts);

} // namespace halfpipe::nir
