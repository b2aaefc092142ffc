// Work in a process of its own, so that a crash ends only that work.

#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>

#include <sys/types.h>

namespace halfpipe::tools {

/// A copy of this process, which must have no other thread, and a pipe from it.
class Child {
public:
   /// The child calls `work` with its end of the pipe, and exits. Throws an Error if no process can
   /// be made.
   explicit Child(const std::function<void(FILE* output)>& work);
   Child(const Child&) = delete;
   Child& operator=(const Child&) = delete;
   /// Kills it, unless it has been waited for.
   ~Child();

   FILE* output() const { return output_; }
   /// Returns the cause, unless it ended well.
   std::optional<std::string> wait();

private:
   pid_t id_ = 0;
   FILE* output_ = nullptr;
};

/// Runs `work` in a Child, and returns what it returns. If it crashes or takes more than
/// `cpu_seconds`, the result is "crashes: " and what is known of the cause.
std::string run_isolated(const std::function<std::string()>& work, unsigned cpu_seconds);

} // namespace halfpipe::tools
