#pragma once

#include "compiler/nir/pass.h"
#include "pipeline/pipeline.h"

namespace halfpipe::pipeline {

/// The whole table for a target: the shared half, with the target's parts in their places.
std::vector<nir::Entry> pass_table(const nir::Target& target, Fidelity fidelity);

/// The entries in order, with each group followed by its members, once for each round.
std::vector<nir::Entry> flattened(std::span<const nir::Entry> entries);

} // namespace halfpipe::pipeline
