// What the passes ask of pointers, loads and stores.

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

/// Whether a deref_cast says nothing that its source does not. An image's type is that of its
/// variable, whatever a cast calls it.
inline bool is_redundant_cast(const Shader& shader, const Instr& cast)
{
   const Instr& pointer = shader[cast.source(0)];
   return pointer.is(Trait::Deref) && pointer.mode() == cast.mode() &&
          (pointer.type() == cast.type() || cast.mode() == Mode::Image);
}

} // namespace halfpipe::nir
