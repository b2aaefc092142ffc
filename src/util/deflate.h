// zlib streams, which cache entries and Fossilize archives both hold. Only the parts that
// come with the driver link this, so that the library needs no zlib.

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace halfpipe {

constexpr size_t max_inflated_bytes = 1 << 26;

std::string deflate(std::string_view bytes);

/// Nothing unless `stream` is sound and holds exactly `size` bytes, at most max_inflated_bytes.
std::optional<std::string> inflate(std::string_view stream, size_t size);

} // namespace halfpipe
