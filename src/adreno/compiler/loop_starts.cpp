// A rotated loop stands behind a guard, and a value that it carries is needed on both sides: to
// start the loop, and as the result if the loop is skipped. Where that takes a move, coalescing
// would put one on each side. This pass makes one before the guard, which serves both:
//
//    br p -> entry, skip                     s = mov 0
//    entry:  a = mov 0                       br p -> entry, skip
//    loop:   i = phi(a, j)        ->         loop:   i = phi(s, j)
//    skip:   b = mov 0                       after:  r = phi(j, s)
//    after:  r = phi(j, b)

#include "adreno/compiler/liveness.h"
#include "adreno/compiler/passes.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

struct Guard {
   BlockId block;
   BlockId header;
   BlockId after;
   unsigned skip_edge = 0; ///< Of the two that lead to `after`.
};

/// The block that `side` leads to, if that joins two edges.
BlockId join_after(const Function& function, BlockId side)
{
   const auto& successors = function[side].successors;
   const bool joins = successors.size() == 1 && function[successors[0]].predecessors.size() == 2;
   return joins ? successors[0] : BlockId();
}

std::optional<Guard> as_guard(const Function& function, BlockId block)
{
   const auto& sides = function[block].successors;
   for (unsigned entry = 0; sides.size() == 2 && entry < 2; ++entry) {
      const BlockId header = join_after(function, sides[entry]);
      const BlockId after = join_after(function, sides[1 - entry]);
      if (header && after && function[header].predecessors[1] >= header && after > header)
         return Guard{block, header, after, function.edge_index(sides[1 - entry])};
   }
   return std::nullopt;
}

bool are_equal_constants(const Function& function, Value a, Value b)
{
   return function.is_rematerializable(a) && function.is_rematerializable(b) &&
          function[function[a].def].code == function[function[b].def].code;
}

/// A copy of the value, just before the branch that ends the block.
Value copy_before_branch(Function& function, Value value, BlockId block)
{
   const Value copy = function.add_value(function[value].reg_class);
   std::vector<InstrId>& instrs = function[block].instrs;
   const InstrId move = function.is_rematerializable(value)
                           ? function.clone(function[value].def, copy, block)
                           : function.add_move(copy, value, block, function[instrs.back()].line);
   instrs.insert(instrs.end() - 1, move);
   return copy;
}

void share_starts(Function& function, const Liveness& liveness, const Guard& guard)
{
   const auto stays_live = [&](Value value) {
      return std::ranges::binary_search(liveness.live_in(guard.header), value) ||
             std::ranges::binary_search(liveness.live_in(guard.after), value);
   };
   for (Phi& result : function[guard.after].phis) {
      Value& skipped = result.sources[guard.skip_edge];
      for (Phi& carried : function[guard.header].phis) {
         Value& start = carried.sources[0];
         if (!start || !skipped || carried.sources[1] != result.sources[1 - guard.skip_edge])
            continue;
         if (start == skipped ? stays_live(start) : are_equal_constants(function, start, skipped)) {
            start = skipped = copy_before_branch(function, start, guard.block);
            break;
         }
      }
   }
}

} // namespace

void share_loop_starts(Function& function)
{
   std::vector<Guard> guards;
   for (const BlockId block : function.blocks.keys()) {
      if (const std::optional<Guard> guard = as_guard(function, block))
         guards.push_back(*guard);
   }
   if (guards.empty())
      return;
   const Liveness liveness(function);
   for (const Guard& guard : guards)
      share_starts(function, liveness, guard);
   remove_dead_code(function);
}

} // namespace halfpipe::adreno
