// The shading languages that come in only as SPIR-V.

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace halfpipe::inputs {

/// Whether the name is that of a source in HLSL, Slang or WGSL.
bool has_other_languages_name(std::string_view path);

/// If the name or the text is of one of those, says so, and how to make SPIR-V of it. This is a
/// guess, for a file that could not be read as anything else.
std::optional<std::string> advice_on_other_language(std::string_view path, std::string_view text);

} // namespace halfpipe::inputs
