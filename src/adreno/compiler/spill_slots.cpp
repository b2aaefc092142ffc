#include "adreno/compiler/spill_slots.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

/// A slot takes no more than this, which keeps the time linear.
constexpr size_t max_holdings = 64;

struct Holding {
   Segment points;
   Value value;
};
using Holdings = std::vector<Holding>;

bool conflict(const Holdings& some, const Holdings& others)
{
   return std::ranges::any_of(some, [&](const Holding& a) {
      return std::ranges::any_of(others, [&](const Holding& b) {
         return a.value != b.value && a.points.begin < b.points.end &&
                b.points.begin < a.points.end;
      });
   });
}

class SlotSharer {
public:
   SlotSharer(const Function& function, const Liveness& liveness)
      : owners(function.values.size()), f_(function), ranges_(function, liveness),
        holdings_(function.values.size())
   {
   }

   void add_phi(BlockId block, const Phi& phi)
   {
      Holdings stores;
      for (uint32_t edge = 0; edge < phi.sources.size(); ++edge) {
         const BlockId from = f_[block].predecessors[edge];
         const uint32_t end = ranges_.start(from) + f_[from].instrs.size();
         if (phi.sources[edge])
            stores.push_back({{end, end + 1}, phi.sources[edge]});
      }
      Holdings own = live_range(phi.def);
      if (conflict(own, stores))
         return;
      own.insert(own.end(), stores.begin(), stores.end());
      holdings_[phi.def] = std::move(own);
      owners[phi.def] = phi.def;
   }

   /// Moves the source, with all that shares its slot, into the phi's slot if that is free for
   /// them.
   void join(Value phi, Value source)
   {
      const Value to = owners[phi];
      const Value from = owners[source];
      const Holdings moved = from ? holdings_[from] : live_range(source);
      if (from == to || holdings_[to].size() + moved.size() > max_holdings ||
          conflict(holdings_[to], moved))
         return;
      holdings_[to].insert(holdings_[to].end(), moved.begin(), moved.end());
      for (const Holding& holding : moved) {
         if (holding.value == source || (from && owners[holding.value] == from))
            owners[holding.value] = to;
      }
   }

   IdVector<Value, Value> owners;

private:
   Holdings live_range(Value value) const
   {
      Holdings holdings;
      for (const Segment segment : ranges_[value])
         holdings.push_back({segment, value});
      return holdings;
   }

   const Function& f_;
   LiveRanges ranges_;
   IdVector<Value, Holdings> holdings_; ///< For each value that stands for a slot.
};

} // namespace

IdVector<Value, Value> share_spill_slots(const Function& function, const Liveness& liveness,
                                         const std::function<bool(Value)>& may_be_in_memory)
{
   SlotSharer sharer(function, liveness);
   std::vector<const Phi*> phis;
   for (const BlockId block : function.blocks.keys()) {
      for (const Phi& phi : function[block].phis) {
         if (may_be_in_memory(phi.def))
            sharer.add_phi(block, phi);
         if (sharer.owners[phi.def])
            phis.push_back(&phi);
      }
   }
   for (const Phi* phi : phis) {
      // A loop's back edge is its last. That source goes first, as its store would run most often.
      for (uint32_t edge = phi->sources.size(); edge--;) {
         const Value source = phi->sources[edge];
         const bool is_phi = source && !function[source].def;
         if (source && may_be_in_memory(source) && (!is_phi || sharer.owners[source]))
            sharer.join(phi->def, source);
      }
   }
   return std::move(sharer.owners);
}

} // namespace halfpipe::adreno
