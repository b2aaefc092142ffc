// What halfpipe::optimize does, for the tools. Unlike the public API, these functions throw Error.

#pragma once

#include "halfpipe/optimize.h"
#include "pipeline/pipeline.h"
#include "pipeline/round_trip.h"

namespace halfpipe::pipeline {

OptimizedModule optimize_module(std::span<const uint32_t> spirv, const OptimizeOptions& options);

/// As read(). Specialization constants stay open through the optimiser wherever they can. Kernels
/// are read directly, as is every module at another fidelity than Fast: those stand for the source.
Unit read_after(RoundTrip round_trip, const Pipeline& pipeline, const Options& options,
                Fidelity fidelity = Fidelity::Fast);

} // namespace halfpipe::pipeline
