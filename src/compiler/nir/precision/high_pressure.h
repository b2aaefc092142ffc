#pragma once

#include "compiler/nir/precision/value_facts.h"
#include "util/bit_set.h"

namespace halfpipe::nir {

/// The values whose registers are most worth halving. They are live where the register pressure is
/// near its peak, and for too long for a scheduler to avoid that. This is an estimate: each live
/// range is taken as one interval of program order.
BitSet values_at_high_pressure(const Shader& shader, const ShaderFacts& facts);

} // namespace halfpipe::nir
