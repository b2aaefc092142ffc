// What a user is told of a crash. glslang walks its trees by recursion, and is not written for
// faulty input, so a shader can end the process that compiles it.

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace halfpipe::tools {

/// `cause` describes a signal, or an exit status.
std::string crash_message(std::string_view cause);

/// From now on, a crash prints a diagnostic that names these files, and the exit status is 1. This
/// is for a command with one input; a Batch goes on instead.
void blame_crashes_on(std::span<const std::string> paths);

} // namespace halfpipe::tools
