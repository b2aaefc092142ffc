// One compiled pipeline as both caches store it: a header, and then the bytes of
// halfpipe::serialize as a zlib stream.

#pragma once

#include "halfpipe/compiler.h"

namespace halfpipe::vulkan {

using Digest = std::array<uint8_t, 16>;

/// Differs between any two builds of the compiler.
Digest build_digest();

/// Covers the build, and everything that the compiler is told.
Digest key_digest(const halfpipe::Pipeline& source, const Options& options);

std::string make_entry(const CompiledPipeline& code, const Digest& key);

struct EntryView {
   Digest key;
   std::string_view bytes;
};

/// The entry that `bytes` start with, unless it is cut short, damaged or of another format.
std::optional<EntryView> first_entry(std::string_view bytes);

/// Nothing unless `entry` is sound and was made for `key`.
std::optional<CompiledPipeline> open_entry(std::string_view entry, const Digest& key);

} // namespace halfpipe::vulkan
