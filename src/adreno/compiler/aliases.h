// alias.tex, with which a sample of the 7xx reads part of a vector from any register. It takes the
// place of the move that would put a value beside its neighbours:
//
//    mov r1.x, r0.x                        alias.tex r1.x, r0.x
//    (5 nops)                     ->       sam r2.x, r1.x             reads (r0.x, r1.y)
//    sam r2.x, r1.x
//
// The alias needs neither the register nor the delay. Section 6 of docs/adreno/a7xx.md has the
// rules.

#pragma once

#include "adreno/compiler/assembly.h"

namespace halfpipe::adreno {

bool allows_aliases(const Function& function, BlockId block, const isa::GpuInfo& gpu);

/// A bit for each use that should get an alias if it cannot be put in place. A constant gets none,
/// since it can be loaded straight into its place.
unsigned aliasable_uses(const Function& function, const Instr& instr);

/// Gives names to the sources of a sample that has aliases, once its values have their registers.
/// It sets the line's source operands, and appends each component to `assembly.named`.
void name_sources(const Function& function, const Instr& sample, AsmLine& line, Assembly& assembly);

} // namespace halfpipe::adreno
