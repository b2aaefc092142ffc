// The two programs that turn OpenCL C into SPIR-V.

#pragma once

#include <string>

namespace halfpipe::clc {

/// The translator reads clang's bitcode, so they must be of one version of LLVM.
struct Toolchain {
   std::string clang;
   std::string translator;
   unsigned version = 0;
};

/// The newest pair clang-N and llvm-spirv-N on the PATH, or else clang and llvm-spirv. Throws
/// Unsupported, which says what to install.
const Toolchain& toolchain();

} // namespace halfpipe::clc
