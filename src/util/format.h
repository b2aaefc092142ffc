// fmt::format, from the lightest header that declares it.

#pragma once

#include <fmt/core.h>

// Before this version core.h is enough, and a file compiles a third of a second sooner.
#if FMT_VERSION >= 110000
#include <fmt/format.h>
#endif
