#include "compiler/nir/analysis/dominance.h"

#include "compiler/nir/control_flow.h"

namespace halfpipe::nir {

Dominance::Dominance(const Shader& shader) : Dominance(shader, all_blocks(shader)) {}

Dominance::Dominance(const Shader& shader, std::span<const BlockId> order)
   : nodes_(shader.blocks.size())
{
   for (const BlockId block : order) {
      BlockId parent;
      for (const BlockId predecessor : shader[block].predecessors) {
         if (shader[predecessor].exit.kind != Exit::Kind::Repeat)
            parent = parent ? common_dominator(parent, predecessor) : predecessor;
      }
      attach(block, parent);
   }
   number(order);
}

/// The skips are those of Myers, "An applicative random-access stack", 1983.
void Dominance::attach(BlockId block, BlockId parent)
{
   if (!parent) {
      nodes_[block].skip = block;
      return;
   }
   const Node& above = nodes_[parent];
   const Node& skipped = nodes_[above.skip];
   const bool doubles = above.depth - skipped.depth == skipped.depth - nodes_[skipped.skip].depth;
   nodes_[block] = {
      .parent = parent, .skip = doubles ? skipped.skip : parent, .depth = above.depth + 1};
}

void Dominance::number(std::span<const BlockId> order)
{
   // Each subtree first finds its offset in its parent's, and then its own place.
   uint32_t roots_size = 0;
   for (size_t i = order.size(); i-- > 0;) {
      Node& node = nodes_[order[i]];
      uint32_t& taken = node.parent ? nodes_[node.parent].size : roots_size;
      node.preorder = taken;
      taken += node.size;
   }
   for (const BlockId block : order) {
      if (const BlockId parent = nodes_[block].parent)
         nodes_[block].preorder += nodes_[parent].preorder;
   }
}

BlockId Dominance::common_dominator(BlockId a, BlockId b) const
{
   if (nodes_[a].depth < nodes_[b].depth)
      std::swap(a, b);
   const uint32_t depth = nodes_[b].depth;
   while (nodes_[a].depth > depth)
      a = nodes_[nodes_[a].skip].depth >= depth ? nodes_[a].skip : nodes_[a].parent;
   while (a != b) {
      const bool can_skip = nodes_[a].skip != nodes_[b].skip;
      a = can_skip ? nodes_[a].skip : nodes_[a].parent;
      b = can_skip ? nodes_[b].skip : nodes_[b].parent;
   }
   return a;
}

} // namespace halfpipe::nir
