#pragma once

#include "adreno/compiler/assembly.h"

namespace halfpipe::adreno {

/// Takes from the program's constant loads all that a preamble can do in place of the driver, and
/// returns the instructions that do them.
std::vector<AsmLine> copy_constants_in_preamble(Program& program, const isa::GpuInfo& gpu);

} // namespace halfpipe::adreno
