// The C API's arguments as the C++ API's. Each function throws an Error for a null pointer or a
// wrong `struct_size`, and leaves the values for the C++ API to check.

#pragma once

#include "halfpipe/halfpipe.h"
#include "halfpipe/optimize.h"

namespace halfpipe::library {

std::vector<StageSource> from_c(const halfpipe_stage_source* stages, size_t count);
Pipeline from_c(const halfpipe_pipeline* pipeline);
Options from_c(const halfpipe_options* options);
OptimizeOptions from_c(const halfpipe_optimize_options* options);

} // namespace halfpipe::library
