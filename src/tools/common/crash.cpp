#include "tools/common/crash.h"

#include "tools/common/command.h"
#include "tools/common/console.h"

#include <array>
#include <csignal>
#include <cstring>

#include <unistd.h>

namespace halfpipe::tools {
namespace {

/// By signal. They are made beforehand, since a handler may not allocate.
std::array<std::string, NSIG> diagnostics;

void report_and_exit(int signal)
{
   const std::string& text = diagnostics[signal];
   [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
   _exit(static_cast<int>(ExitStatus::Failure));
}

} // namespace

std::string crash_message(std::string_view cause)
{
   std::string message = "it crashed the compiler (" + std::string(cause) + ")";
   if (cause == sigdescr_np(SIGSEGV))
      message += "; glslang does that if an expression has thousands of terms, or nests as deep";
   return message;
}

void blame_crashes_on(std::span<const std::string> paths)
{
   std::string files;
   for (const std::string& path : paths)
      files += (files.empty() ? "" : ", ") + input_name(path);

   // The thread's own stack may be what has run out.
   static std::array<char, 1 << 16> spare_stack;
   const stack_t stack = {.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
   sigaltstack(&stack, nullptr);

   struct sigaction action = {};
   action.sa_handler = report_and_exit;
   action.sa_flags = SA_ONSTACK;
   for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE}) {
      diagnostics[signal] = to_text({.file = files, .message = crash_message(sigdescr_np(signal))});
      sigaction(signal, &action, nullptr);
   }
}

} // namespace halfpipe::tools
