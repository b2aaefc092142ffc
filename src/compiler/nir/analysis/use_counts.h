#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// How many sources and conditions name each value. Dead instructions count as users until
/// opt_dce has removed them.
using UseCounts = IdVector<Value, uint32_t>;

UseCounts count_uses(const Shader& shader);
UseCounts count_uses(const Shader& shader, FunctionId function);

} // namespace halfpipe::nir
