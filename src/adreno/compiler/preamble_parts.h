// What a preamble does on the 7xx besides computing: it warms the descriptor cache, and gives the
// colour components that are the same for the whole draw. docs/adreno/a7xx.md has the rules, in
// sections 8 and 6.

#pragma once

#include "adreno/compiler/assembly.h"

namespace halfpipe::adreno {

/// An access with no result for each descriptor that the body names by an immediate index.
std::vector<AsmLine> prefetch_descriptors(const Function& body);

/// An alias.rt for each of the body's colour aliases. It adds them to the program's outputs.
std::vector<AsmLine> alias_colors(const Function& body, Program& program);

} // namespace halfpipe::adreno
