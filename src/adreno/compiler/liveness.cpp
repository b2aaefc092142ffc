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

/// A list of uses for each value. Most values have none outside their own block.
class UseLists {
public:
   explicit UseLists(const Function& function);

   template <typename Visit>
   void for_each(Value value, Visit visit) const
   {
      for (UseId id = latest_[value]; id; id = links_[id].previous)
         visit(links_[id].use);
   }

private:
   using UseId = Id<struct UseTag>;
   struct Link {
      Use use;
      UseId previous;
   };

   void add(Value value, Use use) { latest_[value] = links_.add({use, latest_[value]}); }

   IdVector<Value, UseId> latest_;
   IdVector<UseId, Link> links_;
};

UseLists::UseLists(const Function& function) : latest_(function.values.size())
{
   links_.reserve(function.values.size() / 2);
   for (const BlockId block : function.blocks.keys()) {
      for_each_exit_use(function, block, [&](Value value) { add(value, {block, true}); });
      if (block == function.first_block())
         continue;
      for (const InstrId id : function[block].instrs) {
         for (const Value value : function.uses(function[id])) {
            if (value && function[value].block != block)
               add(value, {block, false});
         }
      }
   }
}

} // namespace

// Takes one value at a time, and walks backwards from its uses until it meets the definition.
Liveness::Liveness(const Function& function)
   : in_(function.blocks.size()), out_(function.blocks.size())
{
   const UseLists uses(function);
   SmallVector<BlockId, 64> pending; // The value is live-in, but its predecessors do not know yet.
   size_t live_ins = 0;
   for (const Value value : function.values.keys()) {
      const auto add = [&](Values& list) {
         const bool is_new = list.empty() || list.back() != value;
         if (is_new)
            list.push_back(value);
         return is_new;
      };
      const auto make_live = [&](Use use) {
         if ((!use.at_end || add(out_[use.block])) && use.block != function[value].block &&
             add(in_[use.block]))
            pending.push_back(use.block);
      };
      uses.for_each(value, make_live);
      while (!pending.empty()) {
         const BlockId block = pending.back();
         pending.pop_back();
         if (++live_ins > max_live_ins)
            unsupported(
               "the shader is too large: its values live across more than {} blocks in all",
               max_live_ins);
         for (const BlockId predecessor : function[block].predecessors)
            make_live({predecessor, true});
      }
   }
}

LiveRanges::LiveRanges(const Function& function, const Liveness& liveness)
   : starts_(function.blocks.size()), last_(function.values.size()),
     split_index_(function.values.size(), whole)
{
   std::vector<Value> split_values;
   std::vector<Keyed<Segment>> split_segments;
   const auto set_aside = [&](Value value) {
      if (split_index_[value] == whole) {
         split_index_[value] = split_values.size();
         split_values.push_back(value);
      }
      split_segments.push_back({split_index_[value], last_[value]});
   };
   const auto open = [&](Value value, uint32_t point) {
      Segment& last = last_[value];
      if (last.end != point) {
         if (last.end != 0)
            set_aside(value);
         last.begin = point;
      }
      last.end = point + 1;
   };
   const auto extend = [&](Value value, uint32_t end) {
      assert(last_[value].end != 0 && "a value is live-in, or defined before it is used");
      last_[value].end = std::max(last_[value].end, end);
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
   for (const Value value : split_values)
      split_segments.push_back({split_index_[value], last_[value]});
   split_ = {split_segments, static_cast<uint32_t>(split_values.size())};
}

} // namespace halfpipe::adreno
