#pragma once

#include "compiler/spirv/writer/writer.h"
#include "util/bit_set.h"

namespace halfpipe::spirv {

/// The capabilities for numbers of 8, 16 and 64 bits that the functions need and the source lacks.
/// `is_used` has the ids of the declarations that will be written.
std::set<spv::Capability> missing_capabilities(const Declarations& declarations,
                                               const BitSet& is_used,
                                               std::span<const WrittenFunction> functions);

} // namespace halfpipe::spirv
