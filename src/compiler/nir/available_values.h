// Value numbering for a builder: the pure instructions that dominate its cursor, by their content.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

class AvailableValues {
public:
   explicit AvailableValues(const Shader& shader) : shader_(shader) {}

   /// Moves to `block`. It inherits from its dominators if its predecessors were entered before it.
   void enter(BlockId block);

   /// The entry for instructions equal to `instr`. It holds one that may be used at the cursor, or
   /// none, and then the caller stores the new value there before anything else is looked up.
   Value& find(const Instr& instr);

private:
   struct Node {
      BlockId dominator;
      uint32_t depth = 0; ///< 0 for a block that has not been entered.
      bool on_path = false;
   };
   struct Entry {
      uint32_t hash = 0;
      Value value;
   };

   BlockId common_dominator(BlockId block) const;
   void grow();

   const Shader& shader_;
   IdVector<BlockId, Node> nodes_;
   std::vector<BlockId> path_; ///< The dominators of the current block, and the block itself.
   std::vector<Entry> table_;  ///< Open addressing.
   uint32_t count_ = 0;
};

} // namespace halfpipe::nir
