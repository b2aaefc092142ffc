// The dominator tree. Control flow is structured, so one pass in program order finds it.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

class Dominance {
public:
   explicit Dominance(const Shader& shader);
   /// For a caller that already has all_blocks().
   Dominance(const Shader& shader, std::span<const BlockId> order);

   /// None for the first block of a function, and for one that cannot be reached.
   BlockId immediate_dominator(BlockId block) const { return nodes_[block].parent; }

   /// A block dominates itself.
   bool dominates(BlockId above, BlockId below) const
   {
      return nodes_[below].preorder - nodes_[above].preorder < nodes_[above].size;
   }

   /// The deepest block that dominates both, which must be reachable and in one function.
   BlockId common_dominator(BlockId a, BlockId b) const;

private:
   struct Node {
      BlockId parent;
      BlockId skip; ///< A farther ancestor, which makes any climb logarithmic.
      uint32_t depth = 0;
      uint32_t preorder = 0;
      uint32_t size = 1; ///< Of its subtree.
   };

   void attach(BlockId block, BlockId parent);
   void number(std::span<const BlockId> order);

   IdVector<BlockId, Node> nodes_;
};

} // namespace halfpipe::nir
