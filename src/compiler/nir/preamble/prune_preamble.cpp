#include "compiler/nir/control_flow.h"
#include "compiler/nir/preamble/opt_preamble.h"

#include <algorithm>

namespace halfpipe::nir {

bool prune_preamble(Shader& shader)
{
   if (!shader.preamble)
      return false;

   std::vector<uint32_t> read_slots;
   for (const BlockId block : blocks_of(shader, shader.entry_point)) {
      for (const Value value : shader[block].instrs) {
         if (shader[value].op == Op::load_preamble)
            read_slots.push_back(shader[value].slot());
      }
   }
   if (read_slots.empty()) {
      shader.functions[std::exchange(shader.preamble, {})].first = {};
      return true;
   }

   std::ranges::sort(read_slots);
   size_t dropped = 0;
   for (const BlockId block : blocks_of(shader, shader.preamble)) {
      dropped += std::erase_if(shader[block].instrs, [&](Value value) {
         const Instr& instr = shader[value];
         return instr.op == Op::store_preamble &&
                !std::ranges::binary_search(read_slots, instr.slot());
      });
   }
   return dropped;
}

} // namespace halfpipe::nir
