#pragma once

#include "compiler/spirv/writer/instructions.h"

namespace halfpipe::spirv {

/// Writes the blocks of the entry point, after its first label. It must have no far break.
void write_blocks(const nir::Shader& shader, const Origins& origins, Declarations& declarations,
                  InstructionWriter& instructions, Code& code);

} // namespace halfpipe::spirv
