#include "compiler/nir/varyings.h"

#include "compiler/nir/control_flow.h"
#include "util/error.h"

namespace halfpipe::nir {

uint32_t unlinked_slot(const Instr& load_or_store)
{
   if (load_or_store.slot() >= num_unlinked_slots)
      fail("there is no varying slot {}", load_or_store.slot());
   return load_or_store.slot();
}

BlockId output_block(const Shader& shader)
{
   return last_block(shader, shader.functions[shader.entry_point].first);
}

VaryingStores find_varying_stores(const Shader& producer)
{
   VaryingStores stores;
   for (const Value value : producer[output_block(producer)].instrs) {
      const Instr& instr = producer[value];
      if (is_varying_store(instr) && producer[instr.source(0)].op != Op::undef)
         stores[unlinked_slot(instr)] = value;
   }
   return stores;
}

} // namespace halfpipe::nir
