// What the passes ask of loads and stores that address memory by bytes.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

inline bool is_volatile(const Instr& instr)
{
   return instr.has_index(Index::access) && instr.access().has(AccessFlag::Volatile);
}

/// Whether it loads or stores consecutive scalars, `base` bytes past what its sources say.
inline bool is_offset_access(const Instr& instr)
{
   return instr.has_index(Index::base) && instr.has_index(Index::align);
}

inline bool is_offset_load(const Instr& instr)
{
   return instr.num_components && is_offset_access(instr);
}

} // namespace halfpipe::nir
