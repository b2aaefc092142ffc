// Copies a list of blocks, with all that it holds, to a builder's cursor. Instructions go through
// the builder, and an if whose condition turns out constant becomes a scope around one arm.

#pragma once

#include "compiler/nir/builder.h"

namespace halfpipe::nir {

class Cloner {
public:
   Cloner(Shader& shader, Builder::Style style) : b(shader, style), shader_(shader) {}
   virtual ~Cloner() = default;

   Builder b;

   /// Moves the cursor to the end of `block`, and sets its exit aside until resume_exit().
   void suspend_exit(BlockId block);
   /// Gives that exit to the cursor's block.
   void resume_exit();

   /// The caller maps the phis of `first`. Returns whether the copy reaches the Return or the
   /// Repeat that ends the list; if not, the cursor is left in a block that has no predecessors.
   /// A break from a construct around the list becomes one more edge to the block after it.
   bool clone_list(BlockId first);
   /// Copies the instructions of one block, without its phis and its exit.
   void clone_instrs(BlockId original);

   /// The latest copy of a value, or the value itself if it lies outside what was copied.
   Value copy_of(Value value)
   {
      return copies_.has(value) && copies_[value] ? copies_[value] : shader_.resolve(value);
   }
   void map(Value value, Value copy) { copies_.at_or_grow(value) = copy; }

protected:
   /// Builds an instruction whose sources are already copies, and returns what stands for it.
   virtual Value build(Instr& prototype) { return b.add(prototype); }
   /// The condition for the copy of an if.
   virtual Value condition_of(ConstructId branch) { return copy_of(shader_[branch].condition); }

private:
   /// A block yet to be copied, and the new block that receives it.
   struct Pending {
      BlockId original;
      BlockId copy;
   };
   using Stack = SmallVector<Pending, 16>;

   void open(BlockId block);
   void clone_phis(BlockId original);
   void clone_construct(ConstructId original, Stack& pending);
   void clone_break(BlockId original);
   void clone_repeat(BlockId original);

   Shader& shader_;
   BlockId suspended_;
   IdVector<Value, Value> copies_;
   IdVector<ConstructId, ConstructId> construct_copies_;
   IdVector<BlockId, BlockId> origins_;       ///< Of the new blocks that end in a break.
   IdVector<BlockId, uint32_t> edge_numbers_; ///< Scratch: a block's place among predecessors.
};

} // namespace halfpipe::nir
