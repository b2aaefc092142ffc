#include "compiler/nir/cloner.h"

#include "compiler/nir/control_flow.h"

namespace halfpipe::nir {

void Cloner::suspend_exit(BlockId block)
{
   if (!suspended_)
      suspended_ = shader_.blocks.add({});
   move_exit(shader_, block, suspended_);
   open(block);
}

void Cloner::resume_exit()
{
   shader_[b.block()].exit = {};
   move_exit(shader_, suspended_, b.block());
}

/// Until its real exit is known, a block has the one that makes no edge.
void Cloner::open(BlockId block)
{
   shader_[block].exit = {Exit::Kind::Return};
   b.move_to(block);
}

bool Cloner::clone_list(BlockId first)
{
   Stack pending;
   for (BlockId original = first;;) {
      clone_instrs(original);
      const Exit exit = shader_[original].exit;
      if (exit.kind == Exit::Kind::Enter)
         clone_construct(exit.construct, pending);
      else if (exit.kind == Exit::Kind::Break)
         clone_break(original);
      else if (pending.empty())
         return true;
      else
         clone_repeat(original);

      while (!pending.empty() && shader_[pending.back().copy].predecessors.empty())
         pending.pop_back();
      if (pending.empty()) {
         open(shader_.blocks.add({}));
         return false;
      }
      original = pending.back().original;
      open(pending.back().copy);
      pending.pop_back();
      clone_phis(original);
   }
}

void Cloner::clone_phis(BlockId original)
{
   const Block& from = shader_[original];
   if (from.phis.empty())
      return;
   const bool is_header = shader_[from.predecessors[0]].exit.kind == Exit::Kind::Enter;
   for (uint32_t i = 0; i < from.predecessors.size(); ++i)
      edge_numbers_.at_or_grow(from.predecessors[i]) = i;

   for (const Value phi : from.phis) {
      const Instr& instr = shader_[phi];
      Values sources;
      for (const BlockId predecessor : shader_[b.block()].predecessors)
         sources.push_back(
            copy_of(instr.source(is_header ? 0 : edge_numbers_[origins_[predecessor]])));
      if (!is_header && sources.size() == 1) {
         map(phi, sources[0]);
         continue;
      }
      const Value copy = add_phi(shader_, b.block(), instr.bit_size);
      shader_.set_sources(copy, sources);
      shader_[copy].flags = instr.flags;
      shader_[copy].position = instr.position;
      map(phi, copy);
   }
}

void Cloner::clone_instrs(BlockId original)
{
   // By index, since build() may add blocks.
   for (size_t i = 0; i < shader_[original].instrs.size(); ++i) {
      const Value value = shader_[original].instrs[i];
      Instr prototype = shader_[value];
      SmallVector<Value, 16> operands(std::span<const Value>(
         prototype.operands, prototype.num_sources + prototype.info().num_indices));
      prototype.operands = operands.data();
      for (Value& source : prototype.sources())
         source = copy_of(source);
      b.flags = prototype.flags;
      b.position = prototype.position;
      map(value, build(prototype));
   }
}

void Cloner::clone_construct(ConstructId original, Stack& pending)
{
   Construct from = shader_[original];
   if (from.kind == Construct::Kind::If) {
      from.condition = condition_of(original);
      if (const auto known = shader_.as_constant(from.condition))
         from = {.first = *known ? from.first : from.else_first, .after = from.after};
   }

   const auto add_block = [&](BlockId block) {
      if (block)
         pending.push_back({block, shader_.blocks.add({})});
      return block ? pending.back().copy : block;
   };
   Construct copy = from;
   copy.after = add_block(from.after);
   copy.else_first = add_block(from.else_first);
   copy.first = add_block(from.first);
   const ConstructId id = shader_.constructs.add(copy);
   construct_copies_.at_or_grow(original) = id;
   set_exit(shader_, b.block(), {Exit::Kind::Enter, id});
}

void Cloner::clone_break(BlockId original)
{
   const ConstructId target = shader_[original].exit.construct;
   if (const ConstructId copy = construct_copies_.at_or_grow(target)) {
      origins_.at_or_grow(b.block()) = original;
      return set_exit(shader_, b.block(), {Exit::Kind::Break, copy});
   }
   set_exit(shader_, b.block(), {Exit::Kind::Break, target});
   for (const Value phi : shader_[shader_[target].after].phis)
      shader_[phi].sources().back() = copy_of(phi_source(shader_, phi, original));
}

void Cloner::clone_repeat(BlockId original)
{
   const ConstructId loop = shader_[original].exit.construct;
   set_exit(shader_, b.block(), {Exit::Kind::Repeat, construct_copies_[loop]});
   for (const Value phi : shader_[shader_[loop].first].phis)
      shader_[copy_of(phi)].source(1) = copy_of(shader_[phi].source(1));
}

} // namespace halfpipe::nir
