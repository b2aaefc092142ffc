#pragma once

#include "util/format.h"

#include <stdexcept>
#include <string>
#include <utility>

namespace halfpipe {

/// Bad or unsupported input. Thrown inside the project, never across the public API; our own
/// mistakes are assertions instead.
class Error : public std::runtime_error {
public:
   explicit Error(const std::string& message, std::string file = {}, unsigned line = 0)
      : std::runtime_error(message), file(std::move(file)), line(line)
   {
   }

   std::string file;  ///< Empty if unknown.
   unsigned line = 0; ///< From 1, or 0 if unknown.
};

/// Valid input that needs a feature which the compiler or the GPU lacks. The message names it.
class Unsupported : public Error {
public:
   using Error::Error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args)
{
   throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void unsupported(fmt::format_string<Args...> format, Args&&... args)
{
   throw Unsupported(fmt::format(format, std::forward<Args>(args)...));
}

} // namespace halfpipe
