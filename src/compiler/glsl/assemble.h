// Text SPIR-V, through SPIRV-Tools.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::glsl {

/// Assembles a module of SPIR-V 1.`minor_version`. `text` starts on `first_line` of `file`, which
/// the Error for a fault in it names.
std::vector<uint32_t> assemble_spirv(std::string_view text, const std::string& file,
                                     unsigned first_line = 1, unsigned minor_version = 6);

} // namespace halfpipe::glsl
