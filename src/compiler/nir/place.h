#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// What a deref points to.
struct Place {
   static constexpr uint32_t dynamic = UINT32_MAX;
   static constexpr uint32_t out_of_bounds = UINT32_MAX - 1;

   VariableId variable;       ///< None for memory that is not tracked.
   uint32_t scalar = dynamic; ///< The first, counted from the start of the variable.

   bool is_direct() const { return scalar < out_of_bounds; }
};

/// The place of a deref_struct or a deref_array, from that of its parent.
Place child_place(const Shader& shader, Place parent, const Instr& deref);

/// How many of an instruction's first sources are derefs that it only loads or stores through.
/// A pointer that is used in any other way escapes.
unsigned num_plain_addresses(const Instr& instr);

} // namespace halfpipe::nir
