#include "tools/isolate.h"

#include "util/error.h"

#include <algorithm>
#include <cstring>
#include <system_error>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace halfpipe::tools {
namespace {

/// The result goes the way that a failed assertion's message does.
[[noreturn]] void serve(const std::function<std::string()>& work, unsigned cpu_seconds,
                        int pipe) noexcept
{
   const rlimit time = {cpu_seconds, cpu_seconds + 1};
   const rlimit no_core = {};
   setrlimit(RLIMIT_CPU, &time);
   setrlimit(RLIMIT_CORE, &no_core);
   dup2(pipe, STDERR_FILENO);
   std::fputs(work().c_str(), stderr);
   _exit(0);
}

} // namespace

std::string run_isolated(const std::function<std::string()>& work, unsigned cpu_seconds)
{
   int ends[2];
   const pid_t child = pipe(ends) == 0 ? fork() : -1;
   if (child < 0)
      fail("cannot start a process: {}", std::generic_category().message(errno));
   if (child == 0)
      serve(work, cpu_seconds, ends[1]);

   close(ends[1]);
   std::string text;
   char buffer[4096];
   for (ssize_t count = 0; (count = read(ends[0], buffer, sizeof buffer)) > 0;)
      text.append(buffer, count);
   close(ends[0]);

   int status = 0;
   waitpid(child, &status, 0);
   std::ranges::replace(text, '\n', ' ');
   if (status == 0)
      return text;
   return fmt::format("crashes: {}{}", text,
                      WIFSIGNALED(status) ? sigdescr_np(WTERMSIG(status)) : "it exits");
}

} // namespace halfpipe::tools
