// The slots in which varyings travel from the rasterizer's producer to the fragment shader.

#pragma once

#include "compiler/nir/varyings.h"
#include "halfpipe/program.h"

namespace halfpipe::nir {

/// Of the hardware's 128, the position takes four.
constexpr uint32_t num_hardware_slots = 124;

/// Until the stages are linked, the slot of a value that the rasterizer makes.
constexpr uint32_t generated_slot(GeneratedVarying::Kind kind)
{
   return first_generated_slot + static_cast<uint32_t>(kind);
}

/// The hardware slot of an unlinked one, in a stage that is compiled alone. There are more varyings
/// than slots, so those that few shaders have share the slots of the highest locations.
constexpr uint32_t fixed_slot(uint32_t slot)
{
   // Clip and cull distances are at most 8 together, so these two never meet.
   if (slot >= first_cull_distance_slot)
      return num_hardware_slots - max_distances + (slot - first_cull_distance_slot);
   if (slot >= first_clip_distance_slot)
      return num_hardware_slots - 1 - (slot - first_clip_distance_slot);
   if (slot < num_hardware_slots)
      return slot;
   constexpr uint32_t locations = num_hardware_slots / 4;
   return 4 * (locations - 1 - slot / 4 % locations) + slot % 4;
}

} // namespace halfpipe::nir
