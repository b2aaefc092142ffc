// The edge of the library, which no exception may cross.

#pragma once

#include "halfpipe/compiler.h"
#include "util/error.h"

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

} // namespace halfpipe::pipeline
