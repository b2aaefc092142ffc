// glslang ties many features to the version of GLSL that made them core, where drivers also give
// them to older versions through an extension. Such a unit is parsed as the later version.

#pragma once

#include "compiler/glsl/unit.h"

namespace halfpipe::glsl {

/// Parses an OpenGL unit as version `number` of its language, if that is later. __VERSION__ keeps
/// its value, and names that have since become keywords stay names. Returns whether it was later.
bool raise_version(Unit& unit, unsigned number);

/// Raises the version to one that has all the extensions that the unit asks for, and defines their
/// macros. Returns whether that changed anything.
bool provide_extensions(Unit& unit);

/// From GLSL 1.50 on, gl_Position and its kin are members of a block, which differs between
/// profiles. glslang links only units that agree on it, so this makes them. Returns whether any
/// unit changed.
bool agree_on_built_in_blocks(std::span<Unit> units);

} // namespace halfpipe::glsl
