#pragma once

#include "compiler/nir/analysis/nesting.h"

namespace halfpipe::nir {

/// A guess at how often each block runs, for cost models: 1 outside loops, and more inside.
using Frequencies = IdVector<BlockId, uint32_t>;

Frequencies estimate_frequencies(const Shader& shader, const Nesting& nesting);

} // namespace halfpipe::nir
