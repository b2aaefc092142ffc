// Chooses which instructions run in 16 bits.
//
// Narrowing all that is relaxed is often a loss, because most conversions cost an instruction. Nor
// can instructions be judged one at a time, since each one's best width depends on its neighbours'.
// So each instruction that could narrow is a node of a graph, and a minimum cut (min_cut.h) finds
// the cheapest widths for all of them at once.
//
// An operation that stays wide costs the gain that it forgoes. A value costs one conversion if its
// definition and its uses do not all have the same width, however many uses it has. That is cheaper
// where the definition can write the other width itself. Choices that would give a wrong result are
// forbidden by constraints.
//
// Take three relaxed multiplies in a fragment shader, between a 32-bit x and a 32-bit use of c.
// Costs are in conversions:
//
//    a = fmul x, x          narrow      gains forgone    conversions       total
//    b = fmul a, a          none        1.5              0                 1.5
//    c = fmul b, b          a, b, c     0                1 + 0.25          1.25
//                           b, c        0.5              0.25 + 0.25       1
//
// So a stays wide, since it can narrow its result more cheaply than x can be converted.

#pragma once

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/precision/value_facts.h"

namespace halfpipe::nir {

struct Width {
   bool narrow_operands = false;
   bool narrow_result = false;
   bool reads_either = false; ///< A conversion that reads its operand at whichever width it has.
};

IdVector<Value, Width> choose_widths(const Shader& shader, const Nesting& nesting,
                                     const ShaderFacts& facts);

} // namespace halfpipe::nir
