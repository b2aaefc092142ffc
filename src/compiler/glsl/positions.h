// glslang counts lines from the top of each unit, and ours count from the top of the file that the
// unit is a section of. So it is told a label in place of the file's name, and what it says of the
// label is translated back.

#pragma once

#include "compiler/glsl/glsl.h"

namespace halfpipe::glsl {

std::string unit_label(size_t index);

/// The unit with that label, or null for the name of an included file.
const Source* labelled_unit(std::string_view label, std::span<const Source> sources);

/// Rewrites OpString and OpLine.
void translate_positions(std::vector<uint32_t>& spirv, std::span<const Source> sources);

/// Throws the first error of a log. One with no position is blamed on the file of `unit`.
[[noreturn]] void throw_first_error(std::string_view log, const Source& unit,
                                    std::span<const Source> sources);

} // namespace halfpipe::glsl
