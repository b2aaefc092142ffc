// What is easier done on glslang's syntax tree than on the SPIR-V that it becomes.

#pragma once

#include "compiler/glsl/glsl.h"

namespace glslang {
class TIntermediate;
}

namespace halfpipe::glsl {

/// Makes `shared` and `packed` blocks std140, for which glslang writes offsets.
void give_blocks_a_layout(glslang::TIntermediate& tree);

/// glslang repeats the result of shadow2D and its kin in all four components.
void apply_depth_mode(glslang::TIntermediate& tree, DepthMode mode);

/// The names of the global variables, as the source orders them.
std::vector<std::string> declared_globals(const glslang::TIntermediate& tree);

/// Appends the names of those that have `layout(binding)`.
void add_bound_globals(const glslang::TIntermediate& tree, std::vector<std::string>& names);

/// Whether a sampler, an image, a uniform block or a storage block has the binding of another kind.
bool has_overlapping_bindings(const glslang::TIntermediate& tree);

} // namespace halfpipe::glsl
