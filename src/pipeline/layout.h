// Descriptor layouts: finding one by reflection, and placing it in the hardware's tables.

#pragma once

#include "compiler/nir/shader.h"
#include "halfpipe/program.h"

namespace halfpipe::pipeline {

/// The smallest layout that holds what the modules declare. If there can be none, it holds only
/// what the entry points use.
PipelineLayout declared_layout(std::span<const StageSource> stages);
/// Likewise for the variables of shaders.
PipelineLayout declared_layout(std::span<const nir::Shader> shaders);

/// Sorted by set and binding. Throws if the hardware's tables cannot hold the layout.
std::vector<DescriptorSlot> place_descriptors(const PipelineLayout& layout);

} // namespace halfpipe::pipeline
