#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// Whether the instruction gives one result for a whole draw, provided that its sources do.
inline bool is_same_for_draw(const Shader& shader, const Instr& instr)
{
   constexpr Traits varies = Trait::Divergent | Trait::PerWorkgroup | Trait::Convergent;
   return shader.is_pure(instr) && !instr.info().traits.has_any(varies) &&
          !(instr.is(Trait::Deref) && instr.mode() == Mode::Input);
}

} // namespace halfpipe::nir
