// Where each block lies in the control-flow tree. The blocks of a construct are consecutive in
// program order, so "is it inside?" is two comparisons.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

class Nesting {
public:
   explicit Nesting(const Shader& shader);

   /// The blocks of every function, in program order.
   const std::vector<BlockId>& order() const { return order_; }
   uint32_t position(BlockId block) const { return blocks_[block].position; }

   /// The innermost construct, or loop, that holds a block. None at the top of a function.
   ConstructId parent(BlockId block) const { return blocks_[block].parent; }
   ConstructId loop(BlockId block) const { return blocks_[block].loop; }
   /// How many constructs hold a block.
   uint32_t depth(BlockId block) const { return blocks_[block].depth; }

   /// The block that enters a construct, which lies in the same list as the one after it.
   BlockId before(ConstructId construct) const { return order_[constructs_[construct].begin - 1]; }
   /// The construct that a block comes straight after, if any.
   ConstructId closed_by(BlockId block) const { return blocks_[block].closes; }

   /// Everything inside a construct, in program order.
   std::span<const BlockId> blocks(ConstructId construct) const
   {
      const Range range = constructs_[construct];
      return {order_.data() + range.begin, range.end - range.begin};
   }

   bool contains(ConstructId construct, BlockId block) const
   {
      const Range range = constructs_[construct];
      return position(block) >= range.begin && position(block) < range.end;
   }

private:
   struct Place {
      uint32_t position = 0;
      uint32_t depth = 0;
      ConstructId parent;
      ConstructId loop;
      ConstructId closes;
   };
   struct Range {
      uint32_t begin = 0;
      uint32_t end = 0;
   };

   std::vector<BlockId> order_;
   IdVector<BlockId, Place> blocks_;
   IdVector<ConstructId, Range> constructs_;
};

/// The loops that hold no other loop, in program order.
std::vector<ConstructId> innermost_loops(const Shader& shader, const Nesting& nesting);

} // namespace halfpipe::nir
