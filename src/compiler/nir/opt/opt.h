// The hand-written optimisations. docs/passes.md says what each does, each file why it is
// right, and ../passes.h what each needs to have run first. All return whether they changed
// anything, and may leave dead instructions for opt_dce.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// Removes variables that are never read, and local copies of read-only memory.
bool opt_variables(Shader& shader);

/// Makes a constant of each local variable that only ever receives one constant at each position.
bool opt_large_constants(Shader& shader);

/// Replaces each local that a kernel reaches through casts or pointer arithmetic by plain
/// variables, which lower_vars_to_ssa can take. That may in turn free the locals that those pointed
/// to.
bool split_cast_variables(Shader& shader);

/// Marks the reads of buffers and images that nothing can write while the shader runs.
bool opt_access(Shader& shader);

/// Removes instructions, phis and whole constructs that nothing observes, and shortens loads.
bool opt_dce(Shader& shader);

/// Folds constant branches, drops scopes that nothing needs, and turns early exits into plain ifs.
bool opt_dead_cf(Shader& shader);

/// Sends the arms of an if straight to where the empty block after it goes, if one of them already
/// breaks to there. opt_dead_cf can then turn that break into a plain if.
bool opt_thread_breaks(Shader& shader);

/// Replaces short ifs and scopes by selects and conditional kills.
bool opt_if_convert(Shader& shader);

/// Puts constants in place of conditions that an enclosing if or select has already decided.
bool opt_conditions(Shader& shader);

/// Turns trees of selects among uniform vectors into indexed loads.
bool opt_select_uniforms(Shader& shader);

/// Unrolls the innermost loops whose trip count has a small constant bound. It leaves constant
/// branches for opt_dead_cf, and new variables for lower_vars_to_ssa.
bool unroll_innermost_loops(Shader& shader);
/// Whether a loop is left, or a local array whose indices unrolling may have made constant. Only
/// then does it pay to clean up at once.
bool may_unroll_more(const Shader& shader);

/// Replaces loads of what was just stored or loaded.
bool opt_load_store(Shader& shader, const PipelineKey& key);

/// Merges neighbouring loads, and neighbouring stores.
bool opt_vectorize_io(Shader& shader);

/// Loads whole vectors from input variables, in place of their components one by one.
bool opt_vector_inputs(Shader& shader);

enum class Linking : uint8_t {
   Exact,
   /// A value that is equal at all vertices may skip interpolation, which would turn infinity into
   /// NaN and flush denormals.
   Fast,
};

/// Computes in the consumer the varyings that are equal at every vertex, and makes those
/// that are never written zero.
bool opt_uniform_varyings(Shader& consumer, const Shader& producer, Linking linking);

/// Moves the test at the top of an innermost loop to its end, and puts a copy before the loop.
bool opt_rotate_loops(Shader& shader);

/// Moves what does not change in a loop to before it.
bool opt_hoist(Shader& shader);

/// Moves arithmetic down into the branches that use it.
bool opt_sink(Shader& shader);

} // namespace halfpipe::nir
