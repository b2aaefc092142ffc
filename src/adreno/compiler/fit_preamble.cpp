#include "adreno/compiler/fit_preamble.h"

#include "adreno/compiler/passes.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

struct Attempt {
   uint32_t max_cost = 0; ///< The instructions that it may spend on not keeping one value.
   bool unpacks_vectors = false;
};
constexpr Attempt attempts[] = {{0}, {16}, {16, true}, {256, true}};

/// Recomputation aims at 1 / this of the room, which leaves the rest for the values that it
/// repeats.
constexpr int room_divisor = 2;

/// Moves each result of a load or a sample out of its vector at once. Otherwise a few components
/// that live long can lie so that no other vector finds room.
void unpack_vectors(Function& function)
{
   IdVector<Value, Value> copies(function.values.size());
   const BlockId block = function.first_block();
   assert(block == function.last_block());
   for (const InstrId id : std::exchange(function[block].instrs, {})) {
      for (Value& value : function.uses(function[id]))
         value = value && copies[value] ? copies[value] : value;
      function[block].instrs.push_back(id);
      if (function[id].num_defs < 2)
         continue;
      for (const Value value : Vector(function.defs(function[id]))) {
         if (!value)
            continue;
         copies[value] = function.add_value(function[value].reg_class);
         const InstrId move = function.add_move(copies[value], value, block, function[id].line);
         function[block].instrs.push_back(move);
      }
   }
   remove_dead_code(function);
}

} // namespace

Allocated fit_preamble(const std::function<Function(unsigned)>& select,
                       const AllocateOptions& options)
{
   const uint32_t budget = options.occupancy.budget_for(options.min_footprint);
   const int room = static_cast<int>(budget) * units_per_vec4 - options.reserved.size();
   const auto cost = [&](const Allocated& preamble) {
      return std::pair(preamble.function.private_bytes, std::max(preamble.footprint, budget));
   };

   Allocated best = allocate([&] { return select(registers_per_vec4); }, options);
   for (const Attempt attempt : attempts) {
      if (cost(best) == std::pair(0U, budget) || options.spill_everything)
         break;
      const auto select_leaner = [&] {
         Function function = select(1);
         order_and_recompute(function, options.delays, room / room_divisor, attempt.max_cost);
         if (attempt.unpacks_vectors)
            unpack_vectors(function);
         return function;
      };
      if (Allocated leaner = allocate(select_leaner, options); cost(leaner) < cost(best))
         best = std::move(leaner);
   }
   return best;
}

} // namespace halfpipe::adreno
