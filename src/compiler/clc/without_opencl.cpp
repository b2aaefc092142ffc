// Takes the place of process.cpp in a build that leaves OpenCL C out, and so starts no program.

#include "compiler/clc/process.h"
#include "util/error.h"

namespace halfpipe::clc {

// NOLINTNEXTLINE(performance-unnecessary-value-param): process.cpp needs the copy.
std::optional<Finished> run_program(std::vector<std::string>, std::string_view)
{
   unsupported("this halfpipe cannot read OpenCL C: it was built with -Dopencl=disabled");
}

} // namespace halfpipe::clc
