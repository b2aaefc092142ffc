// The edge of the library, which no exception may cross.

#pragma once

#include "halfpipe/compiler.h"
#include "util/error.h"

#include <cfenv>
#include <type_traits>

namespace halfpipe::pipeline {

/// The Result that `make` returns, or one that says what it threw.
template <typename Make>
std::invoke_result_t<Make> catching(Make make) noexcept
try {
   try {
      return make();
   } catch (const Unsupported& error) {
      return {.diagnostics = {{error.file, error.line, error.what(), true}}};
   } catch (const Error& error) {
      return {.diagnostics = {{error.file, error.line, error.what()}}};
   } catch (const std::bad_alloc&) {
      return {.diagnostics = {{.message = "out of memory"}}, .out_of_memory = true};
   } catch (const std::exception& error) {
      return {.diagnostics = {{.message = fmt::format("internal error: {}", error.what())}}};
   }
} catch (const std::bad_alloc&) { // No room even for the diagnostic.
   return {.out_of_memory = true};
}

/// Constants are folded on the host, in a thread whose owner may have chosen a rounding mode,
/// flushed denormals or unmasked traps.
class DefaultFloatEnvironment {
public:
   DefaultFloatEnvironment()
   {
      std::fegetenv(&saved_);
      std::fesetenv(FE_DFL_ENV);
   }
   DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
   DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
   ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

private:
   std::fenv_t saved_;
};

/// The same for a `make` that gives a plain value, and folds constants.
template <typename T, typename Make>
Result<T> guarded(Make make) noexcept
{
   const DefaultFloatEnvironment environment;
   return catching([&] { return Result<T>{.value = make()}; });
}

} // namespace halfpipe::pipeline
