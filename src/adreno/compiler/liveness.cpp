#include "adreno/compiler/liveness.h"

#include "util/error.h"

namespace halfpipe::adreno {
namespace {

/// Limits the sum of the sizes of all live-in sets, to which time and memory are proportional.
constexpr size_t max_live_ins = 1 << 22;

/// Where a value must be live: at the start of a block, or at its end.
struct Use {
   BlockId block;
   bool at_end = false;
};

} // namespace

// Takes one value at a time, and walks backwards from its uses until it meets the definition.
Liveness::Liveness(const Function& function)
   : in_(function.blocks.size()), out_(function.blocks.size())
{
   std::vector<Keyed<Use>> uses;
   for (const BlockId block : function.blocks.keys()) {
      for_each_exit_use(function, block, [&](Value value) {
         uses.push_back({value.index, {block, true}});
      });
      if (block == function.first_block())
         continue;
      for (const InstrId id : function[block].instrs) {
         for (const Value value : function.uses(function[id])) {
            if (value && function[value].block != block)
               uses.push_back({value.index, {block, false}});
         }
      }
   }

   const Buckets<Use> by_value(uses, function.values.size());
   std::vector<Use> pending;
   size_t live_ins = 0;
   for (const Value value : function.values.keys()) {
      const auto add = [&](Values& list) {
         const bool is_new = list.empty() || list.back() != value;
         if (is_new)
            list.push_back(value);
         return is_new;
      };
      for (const Use& use : by_value[value.index])
         pending.push_back(use);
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
   const auto open = [&](Value value, uint32_t point) {
      if (latest[value] != UINT32_MAX && segments[latest[value]].item.end == point) {
         ++segments[latest[value]].item.end;
         return;
      }
      latest[value] = segments.size();
      segments.push_back({value.index, {point, point + 1}});
   };
   const auto extend = [&](Value value, uint32_t end) {
      assert(latest[value] != UINT32_MAX && "a value is live-in, or defined before it is used");
      segments[latest[value]].item.end = std::max(segments[latest[value]].item.end, end);
   };

   for (const BlockId block : function.blocks.keys()) {
      starts_[block] = points_;
      for (const Value value : liveness.live_in(block))
         open(value, points_);
      for_each_entry_def(function, block, [&](Value value) { open(value, points_); });
      ++points_;
      for (const InstrId id : function[block].instrs) {
         const Instr& instr = function[id];
         for (const Value value : function.uses(instr)) {
            if (value)
               extend(value, points_ + instr.writes_early());
         }
         for (const Value value : function.defs(instr)) {
            if (value)
               open(value, points_);
         }
         ++points_;
      }
      for (const Value value : liveness.live_out(block))
         extend(value, points_);
   }
   segments_ = {segments, function.values.size()};
}

} // namespace halfpipe::adreno
