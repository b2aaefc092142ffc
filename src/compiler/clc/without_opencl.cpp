// Takes the place of process.cpp in a build that leaves OpenCL C out, and so starts no program.

#include "compiler/clc/process.h"
#include "util/error.h"

namespace halfpipe::clc {
namespace {

[[noreturn]] void refuse()
{
   unsupported("this halfpipe cannot read OpenCL C: it was built with -Dopencl=disabled");
}

} // namespace

std::set<std::string> programs_on_path()
{
   refuse();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): process.cpp needs the copy.
Finished run_program(std::vector<std::string>, std::string_view)
{
   refuse();
}

} // namespace halfpipe::clc
