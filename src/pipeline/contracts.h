// Holds a pass to its contract, and tells a user who asks for a wrong order what to run instead.

#pragma once

#include "compiler/nir/pass.h"

namespace halfpipe::pipeline {

/// Whether the shader has gone past the point at which the pass could run.
inline bool is_too_late(const nir::Pass& pass, const nir::Shader& shader)
{
   return shader.info.lowered.has_any(pass.contract.before);
}

/// Throws an Error if the pass cannot take the shader.
void check_contract(const nir::Pass& pass, const nir::Shader& shader);

/// Brings the shader's record up to date after the pass has run.
inline void record_contract(const nir::Pass& pass, nir::Shader& shader, bool changed)
{
   if (changed)
      shader.info.lowered = shader.info.lowered.without(pass.contract.undoes);
   shader.info.lowered |= pass.contract.leaves;
}

} // namespace halfpipe::pipeline
