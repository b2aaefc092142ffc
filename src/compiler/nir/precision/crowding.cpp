#include "compiler/nir/precision/crowding.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr uint32_t short_range = 8;

} // namespace

BitSet find_crowding_values(const Shader& shader, const ShaderFacts& facts)
{
   const uint32_t length = facts.order.size();
   IdVector<Value, uint32_t> last_use(shader.num_values());
   for (uint32_t position = 0; position < length; ++position) {
      for (const Value source : shader[facts.order[position]].sources()) {
         if (shader[source].block)
            last_use[facts[source].base] = position;
      }
   }

   std::vector<int> pressure(length + 1);
   int peak = 0;
   for (uint32_t position = 0; position < length; ++position) {
      const Value value = facts.order[position];
      if (position)
         pressure[position] += pressure[position - 1];
      if (!facts[value].per_draw && last_use[value] > position &&
          shader[value].num_components == 1) {
         const int halves = shader[value].bit_size == 32 ? 2 : 1;
         pressure[position] += halves;
         pressure[last_use[value]] -= halves;
      }
      peak = std::max(peak, pressure[position]);
   }

   const int crowded =
      std::max<int>(shader.options.target.limits.halves_at_full_occupancy, peak * 3 / 4);
   BitSet crowding(shader.num_values());
   uint32_t next_crowded = length;
   for (uint32_t position = length; position-- > 0;) {
      const Value value = facts.order[position];
      if (pressure[position] > crowded)
         next_crowded = position;
      if (last_use[value] > next_crowded && last_use[value] > position + short_range)
         crowding.insert(value.index);
   }
   return crowding;
}

} // namespace halfpipe::nir
