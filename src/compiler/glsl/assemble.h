// Text SPIR-V and validation, through SPIRV-Tools.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::glsl {

/// Assembles a module of SPIR-V 1.`minor_version`. Without one, it is the version that a
/// disassembler has noted at the top, or else 1.6. `text` starts on `first_line` of `file`, which
/// the Error for a fault in it names.
std::vector<uint32_t> assemble_spirv(std::string_view text, const std::string& file,
                                     unsigned first_line = 1,
                                     std::optional<unsigned> minor_version = {});

/// Whether the module is valid for the version of SPIR-V in its header, with any layout of buffers.
bool is_valid_spirv(std::span<const uint32_t> words);

} // namespace halfpipe::glsl
