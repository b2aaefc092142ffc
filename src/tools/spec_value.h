// The value that --spec gives a specialization constant.

#pragma once

#include "compiler/spirv/reflect.h"

#include <string_view>

namespace halfpipe::tools {

/// The bits of a value that is written as in C, or `true` or `false`. Nothing if the type cannot
/// hold it.
std::optional<uint64_t> parse_scalar(std::string_view text, spirv::ScalarType type);

} // namespace halfpipe::tools
