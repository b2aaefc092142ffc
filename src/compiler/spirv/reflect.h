// What a module declares, found without translating its functions. These throw as read() does.

#pragma once

#include "halfpipe/pipeline.h"

namespace halfpipe::spirv {

/// The descriptors that reflection gives an array with no size.
constexpr uint32_t unsized_array_descriptors = 1024;

struct EntryPoint {
   Stage stage = Stage::Vertex;
   std::string name;
};

/// Throws Unsupported, with the kind of shader, for a model that has no Stage.
Stage stage_of_model(uint32_t execution_model);

/// The vertex, fragment and compute entry points, in the module's order. A module that has only
/// other kinds is refused by name.
std::vector<EntryPoint> entry_points(std::span<const uint32_t> words);

/// The bindings that the module declares, by set and binding, and the size of its push constants.
/// Variables that share a binding give one entry. Array sizes follow the specialization.
PipelineLayout declared_layout(const StageSource& source);

} // namespace halfpipe::spirv
