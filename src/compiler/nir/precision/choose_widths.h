// The cost model: which instructions run in 16 bits.

#pragma once

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/precision/value_facts.h"

namespace halfpipe::nir {

struct Width {
   bool narrow_operands = false;
   bool narrow_result = false;
   bool reads_either = false; ///< A conversion that takes its operand in whichever width that has.
};

IdVector<Value, Width> choose_widths(const Shader& shader, const Nesting& nesting,
                                     const ShaderFacts& facts);

} // namespace halfpipe::nir
