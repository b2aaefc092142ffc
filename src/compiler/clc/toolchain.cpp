#include "compiler/clc/toolchain.h"

#include "compiler/clc/process.h"
#include "util/error.h"

#include <charconv>

namespace halfpipe::clc {
namespace {

constexpr unsigned least_version = 15;

/// Or 0.
unsigned leading_number(std::string_view text)
{
   unsigned number = 0;
   std::from_chars(text.begin(), text.end(), number);
   return number;
}

Toolchain newest_numbered(const std::set<std::string>& programs)
{
   constexpr std::string_view prefix = "llvm-spirv-";
   Toolchain newest;
   for (const std::string& name : programs) {
      if (!name.starts_with(prefix))
         continue;
      const std::string suffix = name.substr(prefix.size());
      const unsigned version = leading_number(suffix);
      if (version > newest.version && programs.contains("clang-" + suffix))
         newest = {"clang-" + suffix, name, version};
   }
   return newest;
}

Toolchain unnumbered(const std::set<std::string>& programs)
{
   if (!programs.contains("clang") || !programs.contains("llvm-spirv"))
      return {};
   return {"clang", "llvm-spirv",
           leading_number(run_program({"clang", "-dumpversion"}, "").output)};
}

Toolchain find_toolchain()
{
   const std::set<std::string> programs = programs_on_path();
   Toolchain found = newest_numbered(programs);
   if (found.version < least_version)
      found = unnumbered(programs);
   if (found.version < least_version) {
      unsupported("OpenCL C needs clang and llvm-spirv of one version, {} or later, and the PATH "
                  "has no such pair: install them, and libclc",
                  least_version);
   }
   return found;
}

} // namespace

const Toolchain& toolchain()
{
   static const Toolchain found = find_toolchain();
   return found;
}

} // namespace halfpipe::clc
