// Stands in for libFuzzer in any build. A target that refused its seeds would fuzz nothing but its
// first check, so each file in the given folder must be taken.

#include "tests/fuzz/target.h"
#include "util/error.h"
#include "util/file.h"

#include <filesystem>

int main(int argc, char** argv)
{
   using namespace halfpipe;
   fuzz::require(argc == 2, "the one argument is a folder");
   unsigned count = 0;
   for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
      const std::string path = entry.path();
      try {
         fuzz::require(fuzz::try_input(read_file(path)), path + " is taken");
      } catch (const Error& error) {
         fuzz::require(false, fmt::format("{} is taken: {}", path, error.what()));
      }
      ++count;
   }
   fuzz::require(count > 0, "there are seeds");
}
