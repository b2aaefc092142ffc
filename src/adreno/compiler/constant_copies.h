#pragma once

#include "adreno/compiler/assembly.h"

namespace halfpipe::adreno {

/// The instructions that start a preamble, and do the loads of ConstantFile::copies().
std::vector<AsmLine> copy_constants_in_preamble(std::span<const ConstantLoad> copies,
                                                const isa::GpuInfo& gpu);

} // namespace halfpipe::adreno
