#include "compiler/spirv/writer/breaks.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using nir::BlockId;
using nir::ConstructId;
using nir::Exit;

bool is_dead_end(const nir::Shader& shader, BlockId block)
{
   return std::ranges::any_of(
      shader[block].instrs, [&](nir::Value value) { return always_kills(shader, shader[value]); });
}

/// Nothing may leave a continue construct but its branch back.
bool can_be_continue_target(const nir::Shader& shader, BlockId block)
{
   return shader[block].exit.kind == Exit::Kind::Repeat &&
          std::ranges::none_of(shader[block].instrs, [&](nir::Value value) {
             return shader[value].is(nir::Trait::Kills);
          });
}

} // namespace

bool always_kills(const nir::Shader& shader, const nir::Instr& instr)
{
   return instr.op == nir::Op::terminate_if && shader.as_constant(instr.source(0)) == 1U;
}

Breaks::Breaks(const nir::Shader& shader, const nir::Nesting& nesting)
   : shader_(shader), nesting_(nesting), forms_(shader.constructs.size()),
     breakables_(shader.blocks.size())
{
   for (const BlockId block : nesting.order()) {
      const auto [kind, target] = shader[block].exit;
      if (kind != Exit::Kind::Break || is_loop(target) || forms_[target] != Form::Plain ||
          is_direct(block) || returns(block) || is_dead_end(shader, block))
         continue;
      forms_[target] =
         can_be_continue_target(shader, shader[target].after) ? Form::Continued : Form::Switch;
   }
   for (const BlockId block : nesting.order()) {
      if (const ConstructId parent = nesting.parent(block)) {
         breakables_[block] =
            is_loop(parent) || is_switch(parent) ? parent : breakables_[nesting.before(parent)];
      }
   }
}

bool Breaks::is_loop(ConstructId construct) const
{
   return shader_[construct].kind == nir::Construct::Kind::Loop;
}

/// Whether it is a break that any construct allows: from the end of its own list, or from a loop.
bool Breaks::is_direct(BlockId block) const
{
   const ConstructId target = shader_[block].exit.construct;
   return nesting_.parent(block) == target || nesting_.loop(block) == target;
}

bool Breaks::returns(BlockId block) const
{
   const nir::Block& after = shader_[shader_[shader_[block].exit.construct].after];
   return after.instrs.empty() && after.exit.kind == Exit::Kind::Return;
}

Breaks::Kind Breaks::kind(BlockId block) const
{
   if (is_dead_end(shader_, block))
      return Kind::Dead;
   if (is_direct(block))
      return Kind::Branch;
   if (returns(block))
      return Kind::Return;
   const ConstructId target = shader_[block].exit.construct;
   const bool is_near = is_continued(target)
                           ? nesting_.loop(block) == nesting_.loop(shader_[target].after)
                           : breakable(block) == target;
   return is_near ? Kind::Branch : Kind::Far;
}

} // namespace halfpipe::spirv
