#include "compiler/clc/version.h"

#include "util/error.h"

#include <array>

namespace halfpipe::clc {

constexpr std::array<std::string_view, 5> names{"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"};

std::string_view name_of(Version version)
{
   return names[static_cast<size_t>(version)];
}

Version version_named(std::string_view name)
{
   const bool has_prefix = name.starts_with("CL") || name.starts_with("cl");
   for (size_t i = 0; i < names.size(); ++i) {
      if (name.substr(has_prefix ? 2 : 0) == names[i].substr(2))
         return static_cast<Version>(i);
   }
   fail("'{}' is none of OpenCL C's versions CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0", name);
}

} // namespace halfpipe::clc
