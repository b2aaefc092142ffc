// The least pressure is NP-hard to find, and no one greedy rule does well on all shaders, so a
// few are tried. Those that work from the end of the block make each value as late as they can.

#include "adreno/compiler/pressure.h"

#include <algorithm>
#include <numeric>

namespace halfpipe::adreno {
namespace {

using Region = Dependences::Region;

/// Only so many of the ready instructions are looked at, which keeps the time linear.
constexpr size_t window = 48;

/// What to take when everything that is ready raises the pressure.
enum class Rule : uint8_t {
   SourceOrder, ///< The last, as written. It keeps the channels of vector code in step.
   DepthFirst,  ///< The least costly, and of those the one that became ready last.
};

class Orderer {
public:
   explicit Orderer(const Dependences& graph)
      : g_(graph), waiting_(graph.size()), count_(graph.locals.size())
   {
   }

   void sink(const Region& region, Rule rule, std::vector<NodeId>& order);
   void hoist(const Region& region, std::span<const NodeId> from, std::vector<NodeId>& order);

private:
   int growth_upward(NodeId node) const;
   int growth_downward(NodeId node) const;

   const Dependences& g_;
   std::vector<uint32_t> waiting_;
   /// Going up, whether a local is alive. Going down, how many have yet to read it.
   std::vector<uint32_t> count_;
   std::vector<NodeId> ready_;
};

int Orderer::growth_upward(NodeId node) const
{
   int growth = g_.nodes[node].unread - g_.nodes[node].written;
   for (const uint32_t local : g_.reads(node))
      growth += count_[local] ? 0 : g_.locals[local].units;
   return growth;
}

int Orderer::growth_downward(NodeId node) const
{
   int growth = g_.nodes[node].written;
   for (const uint32_t local : g_.reads(node))
      growth -= count_[local] == 1 ? g_.locals[local].units : 0;
   return growth;
}

void Orderer::sink(const Region& region, Rule rule, std::vector<NodeId>& order)
{
   for (uint32_t local = region.first_local; local < region.end_local; ++local)
      count_[local] = g_.locals[local].live_out;
   for (NodeId node = region.begin; node < region.end; ++node) {
      waiting_[node] = g_.successors(node).size();
      if (!waiting_[node])
         ready_.push_back(node);
   }

   order.resize(region.end - region.begin);
   for (size_t place = order.size(); place--;) {
      size_t best = 0;
      std::pair best_key{INT32_MAX, 0};
      const size_t first = ready_.size() - std::min<size_t>(ready_.size(), window);
      for (size_t i = ready_.size(); i-- > first;) {
         const int growth = growth_upward(ready_[i]);
         const auto key = rule == Rule::DepthFirst
                             ? std::pair(growth, 0)
                             : std::pair(std::clamp(growth, -1, 1), -static_cast<int>(ready_[i]));
         if (key < best_key)
            best = i, best_key = key;
         if (growth < 0)
            break;
      }
      const NodeId node = order[place] = ready_[best];
      ready_.erase(ready_.begin() + static_cast<ptrdiff_t>(best));
      for (const uint32_t local : g_.reads(node))
         count_[local] = 1;
      for (const Dependences::Edge& edge : g_.predecessors(node)) {
         if (--waiting_[edge.node] == 0)
            ready_.push_back(edge.node);
      }
   }
}

/// Follows `from`, but runs at once whatever frees as much as it takes. That never raises the peak.
void Orderer::hoist(const Region& region, std::span<const NodeId> from, std::vector<NodeId>& order)
{
   constexpr uint32_t done = UINT32_MAX;
   for (uint32_t local = region.first_local; local < region.end_local; ++local)
      count_[local] = g_.readers(local).size() + g_.locals[local].live_out;
   for (NodeId node = region.begin; node < region.end; ++node)
      waiting_[node] = g_.predecessors(node).size();

   order.clear();
   const auto take = [&](NodeId node) {
      order.push_back(node);
      waiting_[node] = done;
      for (const Dependences::Edge& edge : g_.successors(node)) {
         if (--waiting_[edge.node] == 0)
            ready_.push_back(edge.node);
      }
      for (const uint32_t local : g_.reads(node)) {
         if (--count_[local] == 1)
            ready_.insert(ready_.end(), g_.readers(local).begin(), g_.readers(local).end());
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
      unread_[local] = graph_.readers(local).size() + graph_.locals[local].live_out;
   profile_.resize(order.size());
   int pressure = region.entry_pressure;
   int peak = pressure + region.unread_inputs;
   for (size_t place = 0; place < order.size(); ++place) {
      for (const uint32_t local : graph_.reads(order[place]))
         pressure -= --unread_[local] ? 0 : graph_.locals[local].units;
      pressure += graph_.nodes[order[place]].written;
      peak = std::max(peak, profile_[place] = pressure);
      pressure -= graph_.nodes[order[place]].unread;
   }
   return peak;
}

LeanOrder order_for_pressure(const Dependences& graph, int good_enough)
{
   LeanOrder result{.order = Order(graph.size())};
   std::iota(result.order.begin(), result.order.end(), 0);
   Orderer orderer(graph);
   PressureMeter meter(graph);
   std::vector<NodeId> sunk;
   std::vector<NodeId> hoisted;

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
      for (const Rule rule : {Rule::SourceOrder, Rule::DepthFirst}) {
         if (peak <= std::max(good_enough, region.entry_pressure))
            break;
         orderer.sink(region, rule, sunk);
         consider(sunk);
         if (peak > good_enough) {
            orderer.hoist(region, sunk, hoisted);
            consider(hoisted);
         }
      }
      result.peak = std::max(result.peak, peak);
   }
   return result;
}

} // namespace halfpipe::adreno
