// How far a shader may grow. Inlining, unrolling and aggregates let a small module stand for a huge
// one, so these keep any compile within seconds. docs/limits.md compares them with real shaders.

#pragma once

#include <cstdint>

namespace halfpipe::nir {

/// All the instructions that a shader has ever had, dead ones included.
constexpr uint32_t max_values = 1 << 20;

/// See Shader::spend. A step takes a few nanoseconds, and at most a few dozen bytes.
constexpr uint64_t max_steps = 1 << 25;

/// Instructions and blocks, with all calls inlined.
constexpr uint64_t max_inlined_size = 1 << 19;
constexpr unsigned max_call_depth = 256;

/// From a variable to an access. Only pointer arithmetic makes a chain longer than a type is deep.
constexpr unsigned max_deref_chain = 4096;

} // namespace halfpipe::nir
