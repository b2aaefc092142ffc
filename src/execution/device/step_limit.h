// A shader that never ends would hang its caller, so both engines stop a wave that has executed
// too many instructions.

#pragma once

#include "util/parse_whole.h"

#include <cstdint>

namespace halfpipe::device {

/// For `halfpipe run` and the driver. Tools that make up a shader's inputs have smaller limits.
/// On a real GPU one wave would need seconds for this many, and the kernel would reset the GPU as
/// hung. The simulator needs minutes.
constexpr uint64_t default_step_limit = 4'000'000'000;

/// From a number above 0, or "none".
inline std::optional<uint64_t> parse_step_limit(std::string_view text)
{
   const std::optional<uint64_t> steps = text == "none" ? UINT64_MAX : parse_whole<uint64_t>(text);
   return steps == 0 ? std::nullopt : steps;
}

} // namespace halfpipe::device
