// The two halves of lower_io.

#pragma once

#include "compiler/nir/derefs.h"
#include "compiler/nir/variable_layout.h"

namespace halfpipe::nir {

/// An input or an output variable, and what the shader does with it.
struct IoVariable {
   std::vector<ScalarField> fields; ///< Empty if the shader does not touch it.
   std::vector<bool> used;          ///< For each field: is it read, or for an output, written?
   bool needs_copy = false;         ///< Something other than a direct load reaches it.
   bool interpolated_explicitly = false;
};
using IoVariables = IdVector<VariableId, IoVariable>;

void lower_inputs(Shader& shader, const IoVariables& variables, const PipelineKey& key);
void lower_outputs(Shader& shader, const IoVariables& variables, const PipelineKey& key);

/// The slot in which a generic field or a distance travels between stages. Throws if it has none.
uint32_t varying_slot(const ScalarField& field);

} // namespace halfpipe::nir
