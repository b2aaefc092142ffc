// The passes that put RelaxedPrecision to use. docs/precision.md describes them.

#pragma once

#include "compiler/nir/shader.h"

#include <string_view>

namespace halfpipe::nir {

/// Stores the relaxed variables and members of `modes` in 16 bits. Only Function, Private and
/// Shared count. Run it on what SSA construction has left, before derefs become offsets.
bool lower_mediump_vars(Shader& shader, Modes modes = local_modes | Mode::Shared);

/// Picks a width for each relaxed value, sample, input and colour, and inserts the conversions.
/// Run it on lowered code with nothing dead in it, before multiplies and adds are fused.
bool opt_narrow(Shader& shader);

/// Picks the same widths, for another compiler to apply. It changes no size: afterwards just the
/// instructions, inputs and colours that should have 16 bits are relaxed.
bool opt_relaxed_marks(Shader& shader);

/// Narrows a phi, relaxed or not, whose uses all narrow it alike, or whose inputs are all widenings
/// or constants that fit. Leaves dead conversions behind.
bool opt_phi_precision(Shader& shader);

/// Raises ShaderInfo::precision_class to what the instructions now show. Run it before narrowing,
/// which may absorb a conversion that must narrow, and again before the late rules, which turn the
/// conversions that may narrow into ones that must.
bool note_precision_class(Shader& shader);

/// "32-bit", "min-precision" or "native-16-bit".
std::string_view name_of(PrecisionClass kind);

} // namespace halfpipe::nir
