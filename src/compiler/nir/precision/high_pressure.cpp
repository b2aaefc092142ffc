#include "compiler/nir/precision/high_pressure.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

/// A scheduler can probably shorten a live range of up to this many instructions.
constexpr uint32_t short_range = 8;
/// Pressure is high above this share of its peak, provided that it also costs occupancy.
constexpr int high_percent_of_peak = 75;

} // namespace

BitSet values_at_high_pressure(const Shader& shader, const ShaderFacts& facts)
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
         const int units = shader[value].bit_size == 32 ? 2 : 1;
         pressure[position] += units;
         pressure[last_use[value]] -= units;
      }
      peak = std::max(peak, pressure[position]);
   }

   const int threshold = std::max<int>(shader.options.target.limits.halves_at_full_occupancy,
                                       peak * high_percent_of_peak / 100);
   BitSet values(shader.num_values());
   uint32_t next_high = length;
   for (uint32_t position = length; position-- > 0;) {
      const Value value = facts.order[position];
      if (pressure[position] > threshold)
         next_high = position;
      if (last_use[value] > next_high && last_use[value] > position + short_range)
         values.insert(value.index);
   }
   return values;
}

} // namespace halfpipe::nir
