// Says why each conversion in a program is there, from the definition of its source and the use of
// its result.

#pragma once

#include "analysis/cost/code.h"
#include "analysis/cost/profile.h"

namespace halfpipe::cost {

Unit unit_of(isa::Opcode opcode);

/// Those outside the preamble, by line. Equal ones on a line are counted together.
std::vector<Profile::Conversion> explain_conversions(std::span<const ProfiledWord> code,
                                                     const Program& program);

} // namespace halfpipe::cost
