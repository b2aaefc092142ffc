#pragma once

#include <cstdint>
#include <string_view>

namespace halfpipe::clc {

/// Of OpenCL C.
enum class Version : uint8_t { CL1_0, CL1_1, CL1_2, CL2_0, CL3_0 };

/// "CL1.2", as -cl-std takes it.
std::string_view name_of(Version version);

/// Takes "CL1.2" or "1.2". Throws an Error that lists the versions.
Version version_named(std::string_view name);

} // namespace halfpipe::clc
