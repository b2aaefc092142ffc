#include "tools/common/isolate.h"

#include "util/error.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace halfpipe::tools {
namespace {

/// An exception must not unwind into the parent's code, so it is a crash.
[[noreturn]] void serve(const std::function<void(FILE*)>& work, int pipe) noexcept
{
   prctl(PR_SET_PDEATHSIG, SIGKILL);
   work(fdopen(pipe, "w"));
   // NOLINTNEXTLINE(concurrency-mt-unsafe): the work has joined its threads.
   std::exit(0);
}

} // namespace

Child::Child(const std::function<void(FILE* output)>& work)
{
   std::fflush(nullptr);
   // An ignored SIGCHLD may be inherited, and would leave nothing to wait for.
   std::signal(SIGCHLD, SIG_DFL);
   int ends[2];
   id_ = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
   if (id_ < 0)
      fail("cannot start a process: {}", std::generic_category().message(errno));
   if (id_ == 0) {
      close(ends[0]);
      serve(work, ends[1]);
   }
   close(ends[1]);
   output_ = fdopen(ends[0], "r");
}

Child::~Child()
{
   if (id_) {
      kill(id_, SIGKILL);
      waitpid(id_, nullptr, 0);
   }
   std::fclose(output_);
}

std::optional<std::string> Child::wait()
{
   int status = 0;
   waitpid(std::exchange(id_, 0), &status, 0);
   if (status == 0)
      return std::nullopt;
   return WIFSIGNALED(status) ? sigdescr_np(WTERMSIG(status))
                              : fmt::format("exit status {}", WEXITSTATUS(status));
}

std::string run_isolated(const std::function<std::string()>& work, unsigned cpu_seconds)
{
   // The result goes the way that a failed assertion's message does.
   Child child([&](FILE* output) {
      const rlimit time = {cpu_seconds, cpu_seconds + 1};
      const rlimit no_core = {};
      setrlimit(RLIMIT_CPU, &time);
      setrlimit(RLIMIT_CORE, &no_core);
      dup2(fileno(output), STDERR_FILENO);
      std::fputs(work().c_str(), stderr);
      _exit(0);
   });

   std::string text;
   char buffer[4096];
   while (const size_t count = std::fread(buffer, 1, sizeof buffer, child.output()))
      text.append(buffer, count);
   std::ranges::replace(text, '\n', ' ');
   const std::optional<std::string> cause = child.wait();
   return cause ? fmt::format("crashes: {}{}", text, *cause) : text;
}

} // namespace halfpipe::tools
