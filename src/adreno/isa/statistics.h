// The figures by which code is compared, as docs/statistics.md defines them.

#pragma once

#include "adreno/isa/instruction.h"
#include "halfpipe/program.h"

#include <span>

namespace halfpipe::isa {

/// The cycles in which it issues, without its nops.
uint32_t issue_cycles(const Instruction& in);

/// Sets every field of `program.statistics` but `loops`, which the code does not show. It reads
/// the stage, footprint, wave size, branch stack, workgroup size and shared bytes of `program`.
/// `code` may have its padding or not.
void fill_statistics(Program& program, Gpu gpu, std::span<const Instruction> code);

/// As above, decoding `program.code`. Throws an Error if a word is not an instruction.
void fill_statistics(Program& program, Gpu gpu);

/// "VERT", "BVERT", "FRAG", "CL" or "KERNEL".
const char* shader_db_stage(const Program& program);

/// "NAME - STAGE shader: 12 inst, ...", without a newline.
std::string shader_db_line(std::string_view name, const Program& program);

} // namespace halfpipe::isa
