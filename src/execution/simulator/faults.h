// How a check fails. A message says only what is wrong; whoever is stepping through the program
// adds the instruction.

#pragma once

#include "execution/device/fault.h"

namespace halfpipe::sim {

using device::Fault;
using device::fault;
using Cause = Fault::Cause;

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void illegal(fmt::format_string<Args...> format,
                                                    Args&&... args)
{
   fault(Cause::IllegalCode, format, std::forward<Args>(args)...);
}

inline void require(bool condition, const char* complaint)
{
   if (!condition)
      illegal("{}", complaint);
}

} // namespace halfpipe::sim
