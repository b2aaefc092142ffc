// Past one of these a module is refused, so that no input costs unbounded time, memory or stack.

#pragma once

#include <cstdint>

namespace halfpipe::spirv::limits {

constexpr uint32_t module_words = 1 << 26;
constexpr uint32_t ids = 1 << 22;
/// Of types in types, and of constants in constants.
constexpr uint32_t declaration_depth = 256;
/// Ifs, loops and scopes around one block.
constexpr uint32_t nesting = 2048;
/// The scalars and composites in one value. An array that is only indexed may be larger.
constexpr uint32_t value_parts = 1 << 20;
/// The same for all values together.
constexpr uint64_t work = 1 << 26;

} // namespace halfpipe::spirv::limits
