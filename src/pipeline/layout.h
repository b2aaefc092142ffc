// Places a descriptor layout in the hardware's tables.

#pragma once

#include "halfpipe/program.h"

namespace halfpipe::pipeline {

/// For a caller that has no layout: all that the modules declare. If that conflicts with itself or
/// does not fit the hardware's tables, only what the entry points use.
PipelineLayout default_layout(std::span<const StageSource> stages);

/// Sorted by set and binding. Throws if the hardware's tables cannot hold the layout.
std::vector<DescriptorSlot> place_descriptors(const PipelineLayout& layout, Gpu target);

} // namespace halfpipe::pipeline
