#include "compiler/clc/process.h"

#include "util/error.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <system_error>

namespace halfpipe::clc {
namespace {

[[noreturn]] void fail_with(int code, std::string_view action)
{
   fail("cannot {}: {}", action, std::generic_category().message(code));
}

/// A file in memory. Unlike a pipe, it never makes one side wait for the other.
class Stream {
public:
   Stream() : descriptor_(memfd_create("halfpipe", MFD_CLOEXEC))
   {
      if (descriptor_ < 0)
         fail_with(errno, "make a file in memory");
   }
   Stream(const Stream&) = delete;
   Stream& operator=(const Stream&) = delete;
   ~Stream() { close(descriptor_); }

   int descriptor() const { return descriptor_; }

   void fill(std::string_view bytes) const
   {
      if (pwrite(descriptor_, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
         fail_with(errno, "write a file in memory");
   }

   std::string contents() const
   {
      std::string bytes(lseek(descriptor_, 0, SEEK_END), '\0');
      if (pread(descriptor_, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
         fail_with(errno, "read a file in memory");
      return bytes;
   }

private:
   int descriptor_;
};

} // namespace

std::set<std::string> programs_on_path()
{
   std::set<std::string> names;
   // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing in halfpipe sets the environment.
   const char* path = std::getenv("PATH");
   std::istringstream folders(path ? path : "/usr/bin");
   for (std::string folder; std::getline(folders, folder, ':');) {
      std::error_code ignored;
      for (const auto& file : std::filesystem::directory_iterator(folder, ignored))
         names.insert(file.path().filename());
   }
   return names;
}

Finished run_program(std::vector<std::string> arguments, std::string_view input)
{
   const std::array<Stream, 3> streams;
   streams[STDIN_FILENO].fill(input);
   std::vector<char*> pointers;
   pointers.reserve(arguments.size() + 1);
   for (std::string& argument : arguments)
      pointers.push_back(argument.data());
   pointers.push_back(nullptr);

   posix_spawn_file_actions_t actions;
   posix_spawn_file_actions_init(&actions);
   for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_adddup2(&actions, streams[number].descriptor(), number);
   pid_t child = 0;
   const int code = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
   posix_spawn_file_actions_destroy(&actions);
   if (code)
      fail_with(code, "run " + arguments[0]);

   int status = 0;
   while (waitpid(child, &status, 0) < 0) {
      if (errno != EINTR)
         fail_with(errno, "wait for " + arguments[0]);
   }
   const std::string signal =
      WIFSIGNALED(status) ? fmt::format("signal {}. ", WTERMSIG(status)) : "";
   return Finished{status == 0, streams[STDOUT_FILENO].contents(),
                   signal + streams[STDERR_FILENO].contents()};
}

} // namespace halfpipe::clc
