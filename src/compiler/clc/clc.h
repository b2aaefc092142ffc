// OpenCL C to SPIR-V, by running clang and llvm-spirv. Nothing else in halfpipe needs them.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::clc {

struct Options {
   std::vector<std::string> defines; ///< Each "NAME" or "NAME=VALUE".
   std::vector<std::string> include_folders;
   std::vector<std::string> build_options; ///< Those of clBuildProgram that start with "-cl-".
};

/// Splits the text that clBuildProgram takes. Throws an Error for an option that it does not have.
Options parse_build_options(std::string_view text);

/// Whether the compiler offers an extension, such as "cl_khr_fp16".
bool has_extension(std::string_view name);

/// `text` is that of `file`, beside which `#include "a"` looks first. Throws an Error with the file
/// and line of the first fault, or Unsupported if a program is not installed. May be called from
/// many threads at once.
std::vector<uint32_t> compile(std::string_view text, const std::string& file,
                              const Options& options = {});

} // namespace halfpipe::clc
