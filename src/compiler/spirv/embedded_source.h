#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace halfpipe::spirv {

/// The text of `file` as the module's debug information holds it, with each line at the number that
/// source positions give it. Empty if there is none. Throws an Error if the module is faulty.
std::string embedded_source(std::span<const uint32_t> words, std::string_view file);

} // namespace halfpipe::spirv
