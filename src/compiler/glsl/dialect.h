// Guesses the dialect and the version of GLSL from its tokens, so that glslang nearly always has to
// parse it only once.

#pragma once

#include "compiler/glsl/editor.h"
#include "compiler/glsl/unit.h"

namespace halfpipe::glsl {

/// What the #version line says, if the text starts with one.
std::optional<Version> declared_version(const Tokens& tokens);

/// The ways to read the sources, the likeliest first: `options` with a dialect and a default
/// version filled in. Text that is valid in both dialects is taken as Vulkan's.
std::vector<Options> likely_readings(std::span<const Tokens> sources, const Options& options);

/// Whether the units, once preprocessed, have something that only their dialect has.
bool is_written_in_its_dialect(std::span<Unit> units);

/// Whether a sampler, an image, a uniform block or a storage block has the binding of another kind,
/// with no set given. That is common in OpenGL and odd in Vulkan.
bool has_overlapping_bindings(std::span<const Editor> modules, std::span<const Unit> units);

} // namespace halfpipe::glsl
