#include "compiler/nir/lower/varyings.h"

#include "compiler/nir/control_flow.h"
#include "util/error.h"

namespace halfpipe::nir {

uint32_t unlinked_slot(const Instr& load_or_store)
{
   if (load_or_store.slot() >= num_unlinked_slots)
      fail("there is no varying slot {}", load_or_store.slot());
   return load_or_store.slot();
}

uint32_t fixed_slot(uint32_t slot)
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

BlockId output_block(const Shader& shader)
{
   return last_block(shader, shader.functions[shader.entry_point].first);
}

VaryingStores find_varying_stores(const Shader& vertex)
{
   VaryingStores stores;
   for (const Value value : vertex[output_block(vertex)].instrs) {
      const Instr& instr = vertex[value];
      if (is_varying_store(instr) && vertex[instr.source(0)].op != Op::undef)
         stores[unlinked_slot(instr)] = value;
   }
   return stores;
}

} // namespace halfpipe::nir
