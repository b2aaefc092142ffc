#include "compiler/nir/rewrite.h"

namespace halfpipe::nir {

void Rewriter::begin_block(BlockId block)
{
   std::vector<Value>& instrs = builder.shader[block].instrs;
   old_instrs_.assign(instrs.begin(), instrs.end());
   instrs.clear();
   builder.move_to(block);
}

void Rewriter::apply(Value value, const Rewritten& result)
{
   Shader& shader = builder.shader;
   if (result.kind == Rewritten::Kind::Replaced && result.values[0] == value)
      return;
   progress_ = true;
   if (result.kind == Rewritten::Kind::Removed || !shader[value].num_components)
      return;
   if (result.values.size() == 1)
      shader.replace(value, result.values[0]);
   else
      shader.replace(value, result.values);
}

bool Rewriter::finish()
{
   Shader& shader = builder.shader;
   if (!shader.has_replacements_)
      return progress_;

   // The walk has updated all but these.
   for (const BlockId block : all_blocks(shader)) {
      std::erase_if(shader[block].phis, [&](Value phi) {
         shader.resolve_sources(phi);
         return shader.is_replaced(phi);
      });
      if (Construct* branch = entered_if(shader, block))
         branch->condition = shader.resolve(branch->condition);
   }
   shader.has_replacements_ = false;
   return true;
}

} // namespace halfpipe::nir
