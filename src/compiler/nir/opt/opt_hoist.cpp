// Loop-invariant code motion: what every iteration would compute alike is computed once, before the
// loop. Each hoisted result holds a register for the whole loop, so each loop has a limit.

#include "compiler/nir/analysis/cost.h"
#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/memory_access.h"
#include "compiler/nir/opt/opt.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr uint32_t max_hoisted = 16;

class Hoister {
public:
   explicit Hoister(Shader& shader)
      : shader_(shader), nesting_(shader), hoisted_(shader.constructs.size())
   {
   }

   bool run()
   {
      bool progress = false;
      for (const BlockId block : nesting_.order()) {
         if (nesting_.loop(block))
            progress |=
               std::erase_if(shader_[block].instrs, [&](Value value) { return hoist(value); }) > 0;
      }
      return progress;
   }

private:
   bool hoist(Value value)
   {
      Instr& instr = shader_[value];
      if (!can_speculate(shader_, instr))
         return false;
      const uint32_t registers = estimate_cost(shader_, instr).issue ? instr.num_components : 0;
      const BlockId home = instr.block;
      while (const ConstructId loop = nesting_.loop(instr.block)) {
         if (hoisted_[loop] + registers > max_hoisted || !is_invariant(instr, loop))
            break;
         shader_.spend(1);
         hoisted_[loop] += registers;
         instr.block = nesting_.before(loop);
      }
      if (instr.block != home)
         shader_[instr.block].instrs.push_back(value);
      return instr.block != home;
   }

   bool is_invariant(const Instr& instr, ConstructId loop) const
   {
      return std::ranges::none_of(instr.sources(), [&](Value source) {
         return shader_[source].block && nesting_.contains(loop, shader_[source].block);
      });
   }

   Shader& shader_;
   const Nesting nesting_;
   IdVector<ConstructId, uint32_t> hoisted_;
};

} // namespace

bool opt_hoist(Shader& shader)
{
   return !is_straight_line(shader) && Hoister(shader).run();
}

} // namespace halfpipe::nir
