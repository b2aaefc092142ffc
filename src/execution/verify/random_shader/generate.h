// Random valid shaders, in Vulkan's GLSL.

#pragma once

#include "execution/verify/random_shader/tree.h"

#include <functional>

namespace halfpipe::verify::random_shader {

/// The same seed always gives the same shaders. With `subgroups`, compute shaders may use subgroup
/// operations.
Shaders generate(uint64_t seed, bool subgroups);

/// Takes out all that it can while `still_fails` holds. That gets invalid shaders too.
void reduce(Shaders& shaders, const std::function<bool(const Shaders&)>& still_fails);

} // namespace halfpipe::verify::random_shader
