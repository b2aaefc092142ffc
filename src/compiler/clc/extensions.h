// The extensions and optional features that a kernel may use. Portable kernels test their macros,
// so a macro is defined only for what works.

#pragma once

#include "compiler/clc/version.h"

#include <string>
#include <vector>

namespace halfpipe::clc {

/// Whether the compiler offers one, such as "cl_khr_fp16" or "__opencl_c_images".
bool has_extension(std::string_view name);

/// The flags that make clang offer them, and no others.
std::vector<std::string> feature_flags(Version version);

/// Lines to put before the source. They undefine the macros that no flag can turn off.
std::string_view feature_prelude(Version version);

} // namespace halfpipe::clc
