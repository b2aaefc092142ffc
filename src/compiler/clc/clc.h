// OpenCL C to SPIR-V, by running clang and llvm-spirv. Nothing else in halfpipe needs them.

#pragma once

#include "compiler/clc/version.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::clc {

struct Options {
   std::vector<std::string> defines; ///< Each "NAME" or "NAME=VALUE".
   std::vector<std::string> include_folders;
   std::optional<Version> version;         ///< 3.0 if there is none.
   std::vector<std::string> build_options; ///< The others of clBuildProgram that start with "-cl-".
};

/// Splits the text that clBuildProgram takes. Throws an Error for an option that it does not have.
Options parse_build_options(std::string_view text);

/// `text` is that of `file`, beside which `#include "a"` looks first. Throws an Error with the file
/// and line of the first fault, or Unsupported if a program is not installed. May be called from
/// many threads at once.
std::vector<uint32_t> compile(std::string_view text, const std::string& file,
                              const Options& options = {});

} // namespace halfpipe::clc
