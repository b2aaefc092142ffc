#pragma once

#include "halfpipe/optimize.h"

namespace halfpipe::tools {

/// What `optimize` says of one module. It compiles each entry point before and after, for `gpu`.
std::string optimize_report(std::string_view name, std::span<const uint32_t> source,
                            const OptimizeOptions& options, const OptimizedModule& result, Gpu gpu);

} // namespace halfpipe::tools
