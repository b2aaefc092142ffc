// Instruction selection. It never changes a value: every approximation was a NIR pass.

#pragma once

#include "adreno/compiler/mir.h"
#include "adreno/nir/constant_file.h"

namespace halfpipe::adreno {

struct SelectOptions {
   const isa::GpuInfo& gpu;
   uint32_t max_footprint = 0;        ///< Indexed arrays that would crowd it go to private memory.
   unsigned preamble_store_words = 1; ///< How many results of a preamble may share an stc: 1 or 4.
};

/// Leaves dead code behind. Notes in `program` what only the IR shows: kills, helpers, flat slots.
Function select(const nir::Shader& shader, nir::FunctionId function, ConstantFile& constants,
                const SelectOptions& options, Program& program);

} // namespace halfpipe::adreno
