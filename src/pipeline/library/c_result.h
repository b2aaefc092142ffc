// The C++ API's results as the C API's.

#pragma once

#include "halfpipe/cache.h"
#include "halfpipe/halfpipe.h"
#include "halfpipe/optimize.h"
#include "util/arena.h"

struct halfpipe_result {
   halfpipe_status status = HALFPIPE_SUCCESS;
   std::vector<halfpipe_diagnostic> diagnostics;
   std::span<const halfpipe_program> programs;
   std::span<const halfpipe_descriptor_slot> descriptors;
   std::optional<halfpipe_layout> layout;
   std::optional<halfpipe_module> module;
   halfpipe::Bytes bytes;

   // What those point into.
   std::vector<halfpipe::Diagnostic> cpp_diagnostics;
   std::optional<halfpipe::CompiledPipeline> compiled;
   halfpipe::OptimizedModule optimized;
   std::vector<const char*> features;
   halfpipe::Arena arena;
};

namespace halfpipe::library {

/// Null if memory ran out, before or now.
halfpipe_result* to_c(Result<CompiledPipeline> result) noexcept;
halfpipe_result* to_c(Result<PipelineLayout> result) noexcept;
halfpipe_result* to_c(Result<OptimizedModule> result) noexcept;
halfpipe_result* to_c(Result<Bytes> result) noexcept;

} // namespace halfpipe::library
