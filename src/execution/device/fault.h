#pragma once

#include "util/error.h"

#include <cstdint>

namespace halfpipe::device {

/// A shader did something that has no defined result, so the run was stopped. Where the shader as
/// written is at fault, there is nothing to compare a compiled one with.
class Fault : public Error {
public:
   enum class Cause : uint8_t {
      UndefinedBranch,
      UndefinedAddress, ///< Or an undefined index.
      OutOfRange,       ///< An address, an index, or a descriptor that is not bound.
      UndefinedOutput,  ///< One that the fixed functions act on, such as the position.
      Endless,          ///< The budget of steps ran out.
      DivergentBarrier,
      DataRace,
      IllegalCode, ///< Machine code that breaks a rule of the hardware.
   };

   Fault(Cause cause, const std::string& message) : Error(message), cause(cause) {}

   Cause cause;
};

/// Hears of the faults that a real GPU runs past, such as a branch on a value that was never
/// written. A run that has one of these goes on, with whatever bits it finds.
class Warnings {
public:
   virtual ~Warnings() = default;
   /// `place` is equal for the faults of one place in the source. Any thread may call this.
   virtual void warn(std::string_view place, std::string_view message) = 0;
};

/// For an output that the fixed functions act on. Throws a Fault if `warnings` is null.
inline void report_undefined_output(Warnings* warnings, const char* stage, const char* output)
{
   const std::string message = fmt::format("the {} shader left {} undefined", stage, output);
   if (!warnings)
      throw Fault(Fault::Cause::UndefinedOutput, message);
   warnings->warn(output, message);
}

template <typename... Args>
[[noreturn]] void fault(Fault::Cause cause, fmt::format_string<Args...> format, Args&&... args)
{
   throw Fault(cause, fmt::format(format, std::forward<Args>(args)...));
}

} // namespace halfpipe::device
