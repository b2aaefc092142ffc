// The walk that most passes are: visit each instruction in program order, with its sources up to
// date and a builder placed just before it, and keep it, replace it or remove it.

#pragma once

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"

namespace halfpipe::nir {

/// What becomes of an instruction. Return `{}` to keep it, perhaps edited in place.
struct Rewritten {
   enum class Kind : uint8_t { Kept, Replaced, Removed };

   Rewritten() = default;
   /// No value keeps it. The instruction's own value says that the visitor has put it back itself.
   Rewritten(Value value) : kind(value ? Kind::Replaced : Kind::Kept), values{value} {}
   Rewritten(Values components) : kind(Kind::Replaced), values(std::move(components)) {}
   static Rewritten removed()
   {
      Rewritten result;
      result.kind = Kind::Removed;
      return result;
   }

   Kind kind = Kind::Kept;
   Values values;
};

/// Use it directly where a pass also has work to do at the start or the end of a block.
class Rewriter {
public:
   explicit Rewriter(Shader& shader, Builder::Style style = Builder::Style::Simplify)
      : builder(shader, style)
   {
   }

   Builder builder;

   /// Calls `visit(builder, value, instr)` for each instruction but the phis. The builder has that
   /// instruction's flags and position. The visitor may build control flow that it leaves again.
   template <typename Visit>
   void rewrite_block(BlockId block, Visit&& visit)
   {
      begin_block(block);
      Shader& shader = builder.shader;
      for (const Value value : old_instrs_) {
         if (shader.has_replacements_) {
            if (!shader.is_replaced(value))
               shader.resolve_sources(value);
            if (shader.is_replaced(value))
               continue;
         }
         Instr& instr = shader[value];
         builder.flags = instr.flags;
         builder.position = instr.position;
         const Rewritten result = visit(builder, value, instr);
         if (result.kind == Rewritten::Kind::Kept)
            builder.keep(value);
         else
            apply(value, result);
      }
   }

   /// Call it once every block has been rewritten, in program order. Returns whether any
   /// instruction was replaced or removed.
   bool finish();

private:
   void begin_block(BlockId block);
   void apply(Value value, const Rewritten& result);

   std::vector<Value> old_instrs_;
   bool progress_ = false;
};

/// Rewrites every function. The visitor may replace only the instruction that it is given, or
/// later ones.
template <typename Visit>
bool rewrite(Shader& shader, Visit&& visit, Builder::Style style = Builder::Style::Simplify)
{
   Rewriter rewriter(shader, style);
   for (const BlockId block : all_blocks(shader))
      rewriter.rewrite_block(block, visit);
   return rewriter.finish();
}

} // namespace halfpipe::nir
