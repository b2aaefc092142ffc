// The passes that replace a feature of the IR by simpler ones. Any target may use them.
// docs/lowering.md describes them, and ../passes.h says what each needs to have run first. All
// return whether they changed anything, and may leave dead instructions for opt_dce.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// Leaves only the entry point. Throws for recursion, and if the result would be enormous.
bool inline_functions(Shader& shader);

/// Turns each scalar of a Function or Private variable that is only ever addressed with constants
/// into values and phis, and folds such loads of Constant variables. Private variables are left
/// alone until functions are inlined.
bool lower_vars_to_ssa(Shader& shader);

/// Loads inputs at the start and stores outputs at the end, a scalar at a time. Outputs, and inputs
/// that are indexed, live on as private variables.
bool lower_io(Shader& shader, const PipelineKey& key);

/// For a target that keeps its output variables. Makes a private variable of each output that is
/// only addressed with constants, and copies it out at the end.
bool lower_outputs_to_temporaries(Shader& shader);

/// In a kernel, gives Mode::Global to the constant pointers that lead into buffers.
bool lower_constant_pointers(Shader& shader);

/// Expands copy_deref into loads and stores, in a loop for a long array.
bool lower_var_copies(Shader& shader);

/// Turns the initializers of private and shared variables into stores.
bool lower_variable_initializers(Shader& shader);

/// Indexes short local arrays by selects, where that is cheaper than an indexed register. It leaves
/// direct accesses for lower_vars_to_ssa.
bool lower_indirect_derefs(Shader& shader);

/// Turns the image reads that opt_access has marked into texel fetches.
bool lower_cl_images_to_tex(Shader& shader);

/// Splits 64-bit integers into pairs of words.
bool lower_int64(Shader& shader);

/// Computes bytes in 16 bits. They remain only between a memory access and a conversion.
bool lower_int8(Shader& shader);

/// Dissolves nests of divergent ifs and scopes in which invocations could wait at more than
/// `max_places` places at once. It leaves new variables for lower_vars_to_ssa.
bool dissolve_deep_nests(Shader& shader, uint32_t max_places);

} // namespace halfpipe::nir
