// The hand-written optimisations. docs/passes.md says what each does, and each file why it is
// right. All return whether they changed anything, and may leave dead instructions for opt_dce.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// Removes variables that are never read, and local copies of read-only memory.
bool opt_variables(Shader& shader);

/// Makes a constant of each local variable that only ever receives one constant at each position.
bool opt_large_constants(Shader& shader);

/// In a kernel, frees the locals that are reached through casts and pointer arithmetic, and then
/// runs lower_vars_to_ssa on them. Needs that pass first too, and lowers all copies.
bool opt_cast_variables(Shader& shader);

/// Marks the reads of buffers and images that nothing can write while the shader runs.
bool opt_access(Shader& shader);

/// Removes instructions, phis and whole constructs that nothing observes, and shortens loads.
bool opt_dce(Shader& shader);

/// Folds constant branches, drops scopes that nothing needs, and turns early exits into plain ifs.
bool opt_dead_cf(Shader& shader);

/// Replaces short ifs and scopes by selects and conditional kills.
bool opt_if_convert(Shader& shader);

/// Puts constants in place of conditions that an enclosing if or select has already decided.
bool opt_conditions(Shader& shader);

/// Turns trees of selects among uniform vectors into indexed loads. Needs derefs lowered.
bool opt_select_uniforms(Shader& shader);

/// Unrolls loops whose trip count has a small constant bound, and cleans up after them.
bool opt_loop_unroll(Shader& shader);

/// Replaces loads of what was just stored or loaded. Needs derefs lowered.
bool opt_load_store(Shader& shader, const PipelineKey& key);

/// Merges neighbouring loads, and neighbouring stores. Needs derefs lowered.
bool opt_vectorize_io(Shader& shader);

enum class Linking : uint8_t {
   Exact,
   /// A value that is equal at all vertices may skip interpolation, which would turn infinity into
   /// NaN and flush denormals.
   Fast,
};

/// Computes in the fragment shader the varyings that are equal at every vertex, and makes those
/// that are never written zero. Does nothing for other stages.
bool opt_uniform_varyings(Shader& fragment, const Shader& vertex, Linking linking);

/// Moves what does not change in a loop to before it.
bool opt_hoist(Shader& shader);

/// Moves arithmetic down into the branches that use it.
bool opt_sink(Shader& shader);

} // namespace halfpipe::nir
