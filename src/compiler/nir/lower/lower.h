// The passes that take the IR from variables and source-level operations to what a backend
// selects. Each may leave dead instructions behind, and all need functions inlined first.

#pragma once

#include "compiler/nir/shader.h"
#include "halfpipe/program.h"

namespace halfpipe::nir {

/// Loads inputs at the start and stores outputs at the end, a scalar at a time. Outputs, and inputs
/// that are indexed, live on as private variables.
bool lower_io(Shader& shader, const PipelineKey& key);

/// Builds system values from those that the hardware supplies. Precedes lower_io. The steps to the
/// fragment's position are exact, and get `freedoms` so that they may merge with what uses it.
/// `first` is the pipeline's first stage.
bool lower_system_values(Shader& shader, const Shader& first, const PipelineKey& key,
                         Flags freedoms);

/// Keeps the products with zero by which a shader tests for an infinity or a NaN. Needs
/// lower_vars_to_ssa, and precedes opt_algebraic.
bool keep_nan_tests(Shader& shader);

/// Takes freedoms from what feeds a position or an invariant output. Needs lower_io, and precedes
/// every inexact rewrite.
bool propagate_invariant(Shader& shader);

enum class Linking : uint8_t {
   Exact,
   /// A value that is equal at all vertices may skip interpolation, which would turn infinity into
   /// NaN and flush denormals.
   Fast,
};

/// Computes in the fragment shader the varyings that are equal at every vertex, and makes those
/// that are never written zero. Does nothing for other stages. Needs lower_explicit_io.
bool opt_uniform_varyings(Shader& fragment, const Shader& vertex, Linking linking);

/// Removes dead and duplicate varyings, and gives the rest their hardware slots. A stage on its own
/// has a fixed slot for each. Needs dead loads removed, and follows opt_uniform_varyings.
bool link_stages(std::span<Shader> stages);

/// Marks the reads of buffers and images that nothing can write while the shader runs.
bool opt_access(Shader& shader);

/// In a kernel, frees the locals that are reached through casts and pointer arithmetic, and then
/// runs lower_vars_to_ssa on them. Needs that pass first too, and lowers all copies.
bool opt_cast_variables(Shader& shader);

/// In a kernel, gives Mode::Global to the constant pointers that lead into buffers. Needs copies
/// lowered.
bool lower_constant_pointers(Shader& shader);

/// Expands copy_deref into loads and stores, in a loop for a long array.
bool lower_var_copies(Shader& shader);

/// Turns the initializers of private and shared variables into stores.
bool lower_variable_initializers(Shader& shader);

/// Makes a constant of each local variable that only ever receives one constant at each position.
bool opt_large_constants(Shader& shader);

/// Indexes short local arrays by selects, where that is cheaper than an indexed register.
/// Needs lower_var_copies, and leaves direct accesses for lower_vars_to_ssa.
bool lower_indirect_derefs(Shader& shader);

/// Removes every deref. Local variables go to register arrays or scratch memory, shared ones get
/// offsets, constants go to constant_data, and resources become descriptors. Needs lower_io,
/// lower_var_copies and lower_variable_initializers. Throws if the layout lacks a binding.
/// `descriptors` are sorted by set and binding. `registers` is the most 32-bit registers that the
/// backend may give this shader.
bool lower_explicit_io(Shader& shader, std::span<const DescriptorSlot> descriptors,
                       const PipelineKey& key, uint32_t registers);

/// Sends reads of read-only images through the texture cache. Needs opt_access.
bool lower_cl_images_to_tex(Shader& shader);

/// Rounds array layers, and gives an explicit level where the hardware cannot find one.
/// Precedes lower_explicit_io.
bool lower_tex(Shader& shader);

/// Builds shuffles, reductions and scans from broadcasts, on 16 and 32-bit values.
bool lower_subgroups(Shader& shader);

/// Splits 64-bit integers into pairs of words. Needs lower_explicit_io and lower_subgroups.
bool lower_int64(Shader& shader);

/// Computes bytes in 16 bits. They remain only between a memory access and a conversion.
bool lower_int8(Shader& shader);

/// Dissolves nests of divergent ifs and scopes in which invocations could wait at more than
/// `max_places` places at once. Runs lower_vars_to_ssa and opt_dce on the result.
bool flatten_control_flow(Shader& shader, uint32_t max_places);

} // namespace halfpipe::nir
