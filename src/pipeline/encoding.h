// The compiler's input and output as bytes: each field in the order of the public headers, with a
// 64-bit length before each list. The layout changes with those headers, so only the build that
// wrote the bytes may read them. cache.cpp adds the header that ensures it.

#pragma once

#include "halfpipe/cache.h"

namespace halfpipe::pipeline {

// Each appends to `bytes`.
void encode(const Pipeline& pipeline, Bytes& bytes);
void encode(const Options& options, Bytes& bytes);
void encode(const CompiledPipeline& compiled, Bytes& bytes);

/// Throws an Error if there are too few bytes or too many, or a flag or a kind is out of range.
CompiledPipeline decode(std::span<const uint8_t> bytes);

} // namespace halfpipe::pipeline
