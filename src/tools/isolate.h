#pragma once

#include <functional>
#include <string>

namespace halfpipe::tools {

/// Runs `work` in a process of its own, and returns what it returns. If it crashes or takes more
/// than `cpu_seconds`, the result is "crashes: " and what is known of the cause. The caller must
/// have no other thread. Throws an Error if no process can be made.
std::string run_isolated(const std::function<std::string()>& work, unsigned cpu_seconds);

} // namespace halfpipe::tools
