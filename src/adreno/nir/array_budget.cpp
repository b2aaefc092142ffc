#include "adreno/nir/array_budget.h"

#include "compiler/nir/analysis/dominance.h"
#include "compiler/nir/analysis/nesting.h"

#include <algorithm>

namespace halfpipe::nir {

ArrayBudget::ArrayBudget(const Shader& shader, uint32_t num_arrays, const ArrayOf& array_of,
                         uint32_t capacity)
   : lifetimes_(num_arrays)
{
   const Nesting nesting(shader);
   const Dominance dominance(shader, nesting.order());
   IdVector<BlockId, uint32_t> block_ends(shader.blocks.size());
   std::vector<Lifetime*> open; // Those that end with the present outermost loop.
   BlockId outside_loops;
   uint32_t position = 0;
   for (const BlockId block : nesting.order()) {
      if (!nesting.loop(block)) {
         outside_loops = block;
         for (Lifetime* lifetime : std::exchange(open, {}))
            lifetime->end = position - 1;
      }
      for (const Value value : shader[block].instrs) {
         const std::optional<uint32_t> array = array_of(shader[value]);
         if (!array)
            continue;
         Lifetime& lifetime = lifetimes_[*array];
         if (!lifetime.first_block)
            lifetime = {outside_loops, position};
         lifetime.first_block = dominance.common_dominator(lifetime.first_block, outside_loops);
         while (const ConstructId loop = nesting.loop(lifetime.first_block))
            lifetime.first_block = nesting.before(loop);
         if (lifetime.first_block != block)
            lifetime.begin = std::min(lifetime.begin, block_ends[lifetime.first_block]);
         lifetime.end = position++;
         if (block != outside_loops)
            open.push_back(&lifetime);
      }
      block_ends[block] = position++;
   }
   room_.assign(position, capacity);
}

bool ArrayBudget::take(uint32_t array, uint32_t size)
{
   const Lifetime& lifetime = lifetimes_[array];
   if (!lifetime.first_block)
      return true;
   const auto rooms = std::span(room_).subspan(lifetime.begin, lifetime.end + 1 - lifetime.begin);
   if (std::ranges::any_of(rooms, [&](uint32_t room) { return room < size; }))
      return false;
   for (uint32_t& room : rooms)
      room -= size;
   return true;
}

} // namespace halfpipe::nir
