// Finding the lowest peak is NP-hard, and no one greedy heuristic does well on all shaders. So two
// are tried. Both build the order from the end of the block, which puts each definition close to
// its uses. A pass from the top then refines each result, and the best order seen is kept.

#include "adreno/compiler/pressure.h"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace halfpipe::adreno {
namespace {

using Region = DependenceGraph::Region;

/// Only so many of the ready instructions are looked at, which keeps the time linear.
constexpr size_t max_candidates = 48;
/// Above this many units the given order is refined too. Both heuristics lose the shape of a tiled
/// product, in which hundreds of instructions are ready at once.
constexpr int high_pressure = 16 * units_per_vec4;

/// Which ready instruction to take, if none lowers the pressure.
enum class Heuristic : uint8_t {
   /// The last in the given order, preferring one that leaves the pressure as it is. This keeps the
   /// components of vector code in step.
   SourceOrder,
   /// The one that raises the pressure least, and of those the one that became ready last. This
   /// finishes one expression before it starts the next.
   DepthFirst,
};

class Orderer {
public:
   explicit Orderer(const DependenceGraph& graph)
      : g_(graph), waiting_(graph.size()), count_(graph.locals.size())
   {
   }

   void order_bottom_up(const Region& region, Heuristic heuristic, std::vector<NodeId>& order);
   void refine_top_down(const Region& region, std::span<const NodeId> from,
                        std::vector<NodeId>& order);

private:
   int growth_upward(NodeId node) const;
   int growth_downward(NodeId node) const;

   const DependenceGraph& g_;
   /// For each node, how many of the nodes that must be taken before it have not been.
   std::vector<uint32_t> waiting_;
   /// For each local: going up, whether it is live; going down, how many uses it has left.
   std::vector<uint32_t> count_;
   std::vector<NodeId> ready_;
};

/// How much higher the pressure is before the node than after it.
int Orderer::growth_upward(NodeId node) const
{
   int growth = g_.nodes[node].unused_units - g_.nodes[node].result_units;
   for (const uint32_t local : g_.uses(node))
      growth += count_[local] ? 0 : g_.locals[local].units;
   return growth;
}

/// How much higher the pressure is after the node than before it.
int Orderer::growth_downward(NodeId node) const
{
   int growth = g_.nodes[node].result_units;
   for (const uint32_t local : g_.uses(node))
      growth -= count_[local] == 1 ? g_.locals[local].units : 0;
   return growth;
}

void Orderer::order_bottom_up(const Region& region, Heuristic heuristic, std::vector<NodeId>& order)
{
   for (uint32_t local = region.first_local; local < region.end_local; ++local)
      count_[local] = g_.locals[local].live_out;
   for (NodeId node = region.begin; node < region.end; ++node) {
      waiting_[node] = g_.successors(node).size();
      if (!waiting_[node])
         ready_.push_back(node);
   }

   order.resize(region.end - region.begin);
   for (size_t position = order.size(); position--;) {
      assert(!ready_.empty());
      size_t best = 0;
      std::pair best_key{INT32_MAX, 0};
      const size_t first = ready_.size() - std::min<size_t>(ready_.size(), max_candidates);
      for (size_t i = ready_.size(); i-- > first;) {
         const int growth = growth_upward(ready_[i]);
         const auto key = heuristic == Heuristic::DepthFirst
                             ? std::pair(growth, 0)
                             : std::pair(std::clamp(growth, -1, 1), -static_cast<int>(ready_[i]));
         if (key < best_key)
            best = i, best_key = key;
         if (growth < 0)
            break;
      }
      const NodeId node = order[position] = ready_[best];
      ready_.erase(ready_.begin() + static_cast<ptrdiff_t>(best));
      for (const uint32_t local : g_.uses(node))
         count_[local] = 1;
      for (const DependenceGraph::Edge& edge : g_.predecessors(node)) {
         if (--waiting_[edge.node] == 0)
            ready_.push_back(edge.node);
      }
   }
}

/// Follows the order `from`, but takes an instruction as soon as it is ready and frees at least as
/// many units as it defines. That never raises the peak.
void Orderer::refine_top_down(const Region& region, std::span<const NodeId> from,
                              std::vector<NodeId>& order)
{
   constexpr uint32_t done = UINT32_MAX;
   for (uint32_t local = region.first_local; local < region.end_local; ++local)
      count_[local] = g_.users(local).size() + g_.locals[local].live_out;
   for (NodeId node = region.begin; node < region.end; ++node)
      waiting_[node] = g_.predecessors(node).size();

   order.clear();
   const auto take = [&](NodeId node) {
      order.push_back(node);
      waiting_[node] = done;
      for (const DependenceGraph::Edge& edge : g_.successors(node)) {
         if (--waiting_[edge.node] == 0)
            ready_.push_back(edge.node);
      }
      for (const uint32_t local : g_.uses(node)) {
         if (--count_[local] == 1)
            ready_.insert(ready_.end(), g_.users(local).begin(), g_.users(local).end());
      }
   };
   for (const NodeId next : from) {
      if (waiting_[next] != done)
         take(next);
      while (!ready_.empty()) {
         const NodeId node = ready_.back();
         ready_.pop_back();
         if (waiting_[node] == 0 && growth_downward(node) <= 0)
            take(node);
      }
   }
}

} // namespace

int PressureMeter::measure(const Region& region, std::span<const NodeId> order)
{
   for (uint32_t local = region.first_local; local < region.end_local; ++local)
      remaining_uses_[local] = graph_.users(local).size() + graph_.locals[local].live_out;
   profile_.resize(order.size());
   int pressure = region.entry_pressure;
   int peak = pressure + region.unused_entry_units;
   for (size_t position = 0; position < order.size(); ++position) {
      for (const uint32_t local : graph_.uses(order[position]))
         pressure -= --remaining_uses_[local] ? 0 : graph_.locals[local].units;
      pressure += graph_.nodes[order[position]].result_units;
      peak = std::max(peak, profile_[position] = pressure);
      pressure -= graph_.nodes[order[position]].unused_units;
   }
   return peak;
}

MinPressureOrder min_pressure_order(const DependenceGraph& graph, int good_enough)
{
   MinPressureOrder result{.order = Order(graph.size())};
   std::iota(result.order.begin(), result.order.end(), 0);
   Orderer orderer(graph);
   PressureMeter meter(graph);
   std::vector<NodeId> bottom_up;
   std::vector<NodeId> refined;

   for (const Region& region : graph.regions) {
      const std::span best(result.order.data() + region.begin, region.end - region.begin);
      int peak = meter.measure(region, best);
      const auto consider = [&](const std::vector<NodeId>& order) {
         const int own = meter.measure(region, order);
         if (own < peak) {
            peak = own;
            std::ranges::copy(order, best.begin());
         }
      };
      if (peak > std::max(good_enough, high_pressure)) {
         orderer.refine_top_down(region, best, refined);
         consider(refined);
      }
      for (const Heuristic heuristic : {Heuristic::SourceOrder, Heuristic::DepthFirst}) {
         if (peak <= std::max(good_enough, region.entry_pressure))
            break;
         orderer.order_bottom_up(region, heuristic, bottom_up);
         consider(bottom_up);
         if (peak > good_enough) {
            orderer.refine_top_down(region, bottom_up, refined);
            consider(refined);
         }
      }
      result.peak = std::max(result.peak, peak);
   }
   return result;
}

} // namespace halfpipe::adreno
