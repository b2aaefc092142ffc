// The part of the front end that calls glslang, through the headers that every release installs.

#pragma once

#include "compiler/glsl/editor.h"
#include "compiler/glsl/unit.h"

namespace halfpipe::glsl {

/// Parses and links. Returns a module for each stage, in pipeline order, as glslang wrote it
/// but for the files and lines.
std::vector<Editor> translate(std::span<Unit> units);

/// The unit's text with macros expanded and files included. Throws an Error.
std::string preprocess(Unit& unit);

} // namespace halfpipe::glsl
