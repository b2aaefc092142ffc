// Moves arithmetic down into the arm of an if that holds all its uses. A wave that skips the arm
// then skips that arithmetic too. Nothing moves into a loop.

#include "compiler/nir/analysis/dominance.h"
#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/opt.h"

namespace halfpipe::nir {
namespace {

class Sinker {
public:
   explicit Sinker(Shader& shader)
      : shader_(shader), nesting_(shader), dominance_(shader, nesting_.order()),
        needed_by_(shader.num_values()), arrivals_(shader.blocks.size())
   {
   }

   bool run()
   {
      const std::vector<BlockId>& order = nesting_.order();
      for (const BlockId block : order) {
         for (const Value phi : shader_[block].phis) {
            for (unsigned i = 0; i < shader_[phi].num_sources; ++i)
               note_use(shader_[phi].source(i), shader_[block].predecessors[i]);
         }
      }
      for (size_t i = order.size(); i-- > 0;)
         sink_from(order[i]);

      bool progress = false;
      for (const BlockId block : order) {
         std::vector<Value>& instrs = shader_[block].instrs;
         instrs.insert(instrs.begin(), arrivals_[block].rbegin(), arrivals_[block].rend());
         progress |= !arrivals_[block].empty();
      }
      return progress;
   }

private:
   void note_use(Value value, BlockId block)
   {
      BlockId& common = needed_by_[value];
      if (shader_[value].is_alu() && common != block)
         common = common ? dominance_.common_dominator(common, block) : block;
   }

   void sink_from(BlockId block)
   {
      if (const Construct* branch = entered_if(shader_, block))
         note_use(branch->condition, block);
      std::vector<Value>& instrs = shader_[block].instrs;
      for (size_t i = instrs.size(); i-- > 0;) {
         Instr& instr = shader_[instrs[i]];
         instr.block = destination(instr, needed_by_[instrs[i]]);
         if (instr.block != block)
            arrivals_[instr.block].push_back(instrs[i]);
         for (const Value source : instr.sources())
            note_use(source, instr.block);
      }
      std::erase_if(instrs, [&](Value value) { return shader_[value].block != block; });
   }

   BlockId destination(const Instr& instr, BlockId latest)
   {
      if (!latest || latest == instr.block)
         return instr.block;
      while (nesting_.loop(latest) && !nesting_.contains(nesting_.loop(latest), instr.block)) {
         latest = nesting_.before(nesting_.loop(latest));
         shader_.spend(1);
      }

      // Moving to a block that always runs saves no work, and leaves the scheduler less to overlap.
      ConstructId branch = nesting_.parent(latest);
      while (branch && shader_[branch].kind == Construct::Kind::Scope) {
         branch = nesting_.parent(nesting_.before(branch));
         shader_.spend(1);
      }
      return branch && !nesting_.contains(branch, instr.block) ? latest : instr.block;
   }

   Shader& shader_;
   const Nesting nesting_;
   const Dominance dominance_;
   IdVector<Value, BlockId> needed_by_;
   IdVector<BlockId, std::vector<Value>> arrivals_; ///< Last first.
};

} // namespace

bool opt_sink(Shader& shader)
{
   return !is_straight_line(shader) && Sinker(shader).run();
}

} // namespace halfpipe::nir
