// What a driver needs to keep compiled pipelines in a cache. The notes in compiler.h hold here too.

#pragma once

#include "halfpipe/compiler.h"

namespace halfpipe {

using Bytes = std::vector<uint8_t>;

/// Hexadecimal digits that differ between any two builds that may emit different code.
const char* build_id() noexcept;

/// Everything that the result of compile() depends on, the build included. It is about as long as
/// the SPIR-V, so a cache will want to hash it.
Result<Bytes> cache_key(const Pipeline& pipeline, const Options& options = {}) noexcept;

Result<Bytes> serialize(const CompiledPipeline& compiled) noexcept;

/// Fails unless the bytes are exactly those that serialize() gave in a build with this build_id().
Result<CompiledPipeline> deserialize(std::span<const uint8_t> bytes) noexcept;

} // namespace halfpipe
