#pragma once

#include "compiler/spirv/context.h"

namespace halfpipe::spirv {

/// Throws unless this stage can have an input or an output of this type and with these built-ins.
void check_interface(const Context& c, const Type& type, const Decorations& said, nir::Mode mode);

/// What a variable or a member says of itself as an input or an output.
nir::Interface interface_of(const Decorations& said);

/// The second source of blending takes the next location. Vulkan lets a shader have an output there
/// as well only if the pipeline does not blend with a second source, which then goes nowhere.
void drop_displaced_blend_sources(Context& c);

} // namespace halfpipe::spirv
