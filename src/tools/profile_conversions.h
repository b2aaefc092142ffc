// Says why each conversion in a program is there, from what makes its source and what takes its
// result.

#pragma once

#include "tools/profile.h"
#include "tools/profile_code.h"

namespace halfpipe::tools {

Unit unit_of(isa::Opcode opcode);

/// Those outside the preamble, by line. Equal ones on a line are counted together.
std::vector<Profile::Conversion> explain_conversions(std::span<const ProfiledWord> code,
                                                     const Program& program);

} // namespace halfpipe::tools
