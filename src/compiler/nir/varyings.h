// Varying slots between lower_io and link_stages: 4 * location + component for the shader's own,
// and after those, the built-ins that reach a fragment shader the same way.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

constexpr uint32_t max_color_attachments = 8;
constexpr uint32_t max_distances = 8;

constexpr uint32_t first_clip_distance_slot = 4 * 64;
constexpr uint32_t first_cull_distance_slot = first_clip_distance_slot + max_distances;
constexpr uint32_t first_generated_slot = first_cull_distance_slot + max_distances;
constexpr uint32_t num_unlinked_slots = first_generated_slot + 8;

inline bool is_varying_load(const Instr& instr)
{
   return instr.op == Op::load_interpolated_input || instr.op == Op::load_flat_input;
}

/// In a stage whose outputs are varyings.
inline bool is_varying_store(const Instr& instr)
{
   return instr.op == Op::store_output && instr.output() == OutputKind::Generic;
}

/// Throws if IR from text has a slot that lower_io never gives.
uint32_t unlinked_slot(const Instr& load_or_store);

/// The last block, where each store_output stands.
BlockId output_block(const Shader& shader);

/// For each slot, the store_output that gives it a defined value, or none.
using VaryingStores = std::array<Value, num_unlinked_slots>;
VaryingStores find_varying_stores(const Shader& producer);

} // namespace halfpipe::nir
