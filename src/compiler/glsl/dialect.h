// Telling one GLSL from another by a glance at the text, so that it is parsed only once.

#pragma once

#include "compiler/glsl/glsl.h"

namespace halfpipe::glsl {

/// What the #version line says, if the text starts with one.
std::optional<Version> declared_version(std::string_view text);

bool mentions(std::string_view text, std::string_view identifier);

/// The version to parse an OpenGL source as. It is later than `version` where glslang lacks
/// something that the source uses and may expect of `version` or of an extension.
Version version_for_glslang(std::string_view text, Version version);

/// The dialects to try, the likelier first. Text that is valid in both is taken as Vulkan's.
std::vector<Dialect> likely_dialects(std::span<const Source> sources);

} // namespace halfpipe::glsl
