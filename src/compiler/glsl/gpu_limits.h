#pragma once

#include <glslang/Include/ResourceLimits.h>

namespace halfpipe::glsl {

/// What glslang checks a shader against, and the values of gl_Max*.
const TBuiltInResource& gpu_limits();

} // namespace halfpipe::glsl
