// Reading and editing the control-flow tree. Edits go through these functions, which keep
// predecessor lists and phis in step with the exits.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

SmallVector<BlockId, 2> successors(const Shader& shader, BlockId block);

/// The blocks of the list that starts at `first` and of all that it holds, in program order.
/// Apart from loops' back edges, every edge goes forward in that order.
std::vector<BlockId> blocks_from(const Shader& shader, BlockId first);
std::vector<BlockId> blocks_of(const Shader& shader, FunctionId function);
/// The blocks of every function.
std::vector<BlockId> all_blocks(const Shader& shader);

/// Whether every function is a single block.
bool is_straight_line(const Shader& shader);

/// The end of the list that `block` is in.
BlockId last_block(const Shader& shader, BlockId block);

/// The if that `block` ends by entering, or null.
Construct* entered_if(Shader& shader, BlockId block);
const Construct* entered_if(const Shader& shader, BlockId block);

/// Ends `block` another way. Phis lose their source on each old edge, and get undef on a new one.
void set_exit(Shader& shader, BlockId block, Exit exit);
/// Hands the exit of `from`, with its edges and their phi sources, to `to`, which has none.
void move_exit(Shader& shader, BlockId from, BlockId to);

/// Moves the instructions of `from` to the end of `to`.
void move_instrs(Shader& shader, BlockId from, BlockId to);
/// Continues `block` with the instructions and the exit of `next`, whose phis must have been dealt
/// with. Whatever lay between the two leaves the tree, so no edge may lead out of it elsewhere.
void join_blocks(Shader& shader, BlockId block, BlockId next);
/// Empties `block` and cuts its edges if nothing but a back edge leads to it. Applied in program
/// order, this removes all that cannot be reached. Not for the first block of a function.
bool prune_if_unreachable(Shader& shader, BlockId block);

/// Makes `block` enter a new, empty construct. The block after it inherits the old exit.
ConstructId insert_construct(Shader& shader, BlockId block, Construct::Kind kind,
                             Value condition = {});

/// Adds a phi whose sources are all undef.
Value add_phi(Shader& shader, BlockId block, unsigned bit_size);
/// The source that `phi` takes when control comes from `predecessor`.
Value& phi_source(Shader& shader, Value phi, BlockId predecessor);
/// The one value besides itself that a phi merges, or none if there are several.
Value only_source(Shader& shader, Value phi);

/// Calls `visit(value, instr)` for each instruction but the phis, in program order.
template <typename AnyShader, typename Visit>
void for_each_instr(AnyShader& shader, Visit visit)
{
   for (const BlockId block : all_blocks(shader)) {
      for (const Value value : shader[block].instrs)
         visit(value, shader[value]);
   }
}

/// Whether `test(instr)` holds for any instruction but the phis. Far quicker than a rewrite.
template <typename Test>
bool any_instr(const Shader& shader, Test test)
{
   for (const BlockId block : all_blocks(shader)) {
      for (const Value value : shader[block].instrs) {
         if (test(shader[value]))
            return true;
      }
   }
   return false;
}

/// Calls `visit(source)` for each source of a block's phis and instructions, and for its condition.
template <typename AnyShader, typename Visit>
void for_each_use(AnyShader& shader, BlockId block, Visit visit)
{
   for (const auto* list : {&shader[block].phis, &shader[block].instrs}) {
      for (const Value value : *list) {
         for (auto& source : shader[value].sources())
            visit(source);
      }
   }
   if (auto* branch = entered_if(shader, block))
      visit(branch->condition);
}

} // namespace halfpipe::nir
