#include "adreno/compiler/liveness.h"

#include "util/error.h"

namespace halfpipe::adreno {
namespace {

/// Values times the blocks that each is alive in. Time and memory go as this sum.
constexpr size_t max_live_ins = 1 << 22;

/// A block that needs a value: at its start, or at its end.
struct Demand {
   BlockId block;
   bool at_end = false;
};

} // namespace

// Each value is followed up from its uses to its definition.
Liveness::Liveness(const Function& function)
   : in_(function.blocks.size()), out_(function.blocks.size())
{
   std::vector<Keyed<Demand>> demands;
   for (const BlockId block : function.blocks.keys()) {
      for_each_exit_use(function, block, [&](Value value) {
         demands.push_back({value.index, {block, true}});
      });
      if (block == function.first_block())
         continue;
      for (const InstrId id : function[block].instrs) {
         for (const Value value : function.uses(function[id])) {
            if (value && function[value].block != block)
               demands.push_back({value.index, {block, false}});
         }
      }
   }

   const Buckets<Demand> by_value(demands, function.values.size());
   std::vector<Demand> pending;
   size_t live_ins = 0;
   for (const Value value : function.values.keys()) {
      const auto add = [&](Values& list) {
         const bool is_new = list.empty() || list.back() != value;
         if (is_new)
            list.push_back(value);
         return is_new;
      };
      for (const Demand& demand : by_value[value.index])
         pending.push_back(demand);
      while (!pending.empty()) {
         const auto [block, at_end] = pending.back();
         pending.pop_back();
         if ((at_end && !add(out_[block])) || block == function[value].block || !add(in_[block]))
            continue;
         if (++live_ins > max_live_ins)
            unsupported(
               "the shader is too large: its values live across more than {} blocks in all",
               max_live_ins);
         for (const BlockId predecessor : function[block].predecessors)
            pending.push_back({predecessor, true});
      }
   }
}

LiveRanges::LiveRanges(const Function& function, const Liveness& liveness)
   : starts_(function.blocks.size())
{
   std::vector<Keyed<Segment>> segments;
   segments.reserve(function.values.size());
   IdVector<Value, uint32_t> latest(function.values.size(), UINT32_MAX);
   const auto open = [&](Value value, uint32_t gap) {
      if (latest[value] != UINT32_MAX && segments[latest[value]].item.end == gap) {
         ++segments[latest[value]].item.end;
         return;
      }
      latest[value] = segments.size();
      segments.push_back({value.index, {gap, gap + 1}});
   };
   const auto extend = [&](Value value, uint32_t end) {
      segments[latest[value]].item.end = std::max(segments[latest[value]].item.end, end);
   };

   for (const BlockId block : function.blocks.keys()) {
      starts_[block] = gaps_;
      for (const Value value : liveness.live_in(block))
         open(value, gaps_);
      for_each_entry_def(function, block, [&](Value value) { open(value, gaps_); });
      ++gaps_;
      for (const InstrId id : function[block].instrs) {
         const Instr& instr = function[id];
         for (const Value value : function.uses(instr)) {
            if (value)
               extend(value, gaps_ + instr.writes_early());
         }
         for (const Value value : function.defs(instr)) {
            if (value)
               open(value, gaps_);
         }
         ++gaps_;
      }
      for (const Value value : liveness.live_out(block))
         extend(value, gaps_);
   }
   segments_ = {segments, function.values.size()};
}

} // namespace halfpipe::adreno
