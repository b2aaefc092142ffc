// A branch waits six cycles for its predicate, ends the scheduler's view, and in a divergent wave
// runs both arms anyway. So an if whose arms are short and free of effects runs them both and
// selects, and a kill under a condition becomes a conditional kill.

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/cost.h"
#include "compiler/nir/opt/memory_access.h"
#include "compiler/nir/opt/opt.h"

namespace halfpipe::nir {
namespace {

constexpr unsigned max_cost = 24;

class IfConverter {
public:
   explicit IfConverter(Shader& shader) : shader_(shader), b_(shader, Builder::Style::Verbatim) {}

   bool run()
   {
      // At the block after each if, when its arms have become as flat as they will.
      const Nesting nesting(shader_);
      bool progress = false;
      for (const BlockId block : nesting.order()) {
         const ConstructId closed = nesting.closed_by(block);
         if (closed && shader_[closed].kind == Construct::Kind::If && should_flatten(closed)) {
            flatten(shader_[closed]);
            progress = true;
         }
      }
      shader_.apply_replacements();
      return progress;
   }

private:
   bool should_flatten(ConstructId id) const
   {
      unsigned total = 0;
      for (const BlockId arm : {shader_[id].first, shader_[id].else_first}) {
         if (shader_[arm].exit != Exit{Exit::Kind::Break, id})
            return false;
         for (const Value value : shader_[arm].instrs) {
            const Instr& instr = shader_[value];
            total += estimate_cost(shader_, instr);
            if (total > max_cost || !(can_speculate(shader_, instr) || instr.is(Trait::Kills)))
               return false;
         }
      }
      return true;
   }

   void flatten(const Construct& branch)
   {
      const BlockId before = shader_[branch.first].predecessors[0];
      b_.move_to(before);
      speculate(branch.first, branch.condition, true);
      speculate(branch.else_first, branch.condition, false);
      for (const Value phi : shader_[branch.after].phis) {
         b_.flags = shader_[phi].flags;
         b_.position = shader_[phi].position;
         shader_.replace(phi, select(branch.condition, phi_source(shader_, phi, branch.first),
                                     phi_source(shader_, phi, branch.else_first)));
      }
      join_blocks(shader_, before, branch.after);
   }

   void speculate(BlockId arm, Value condition, bool taken_if)
   {
      for (const Value value : shader_[arm].instrs) {
         if (Instr& kill = shader_[value]; kill.is(Trait::Kills)) {
            b_.flags = {};
            b_.position = kill.position;
            const Value taken = taken_if ? condition : b_.inot(condition);
            const bool is_sure = shader_.as_constant(kill.source(0)) == 1;
            kill.source(0) = is_sure ? taken : b_.iand(taken, kill.source(0));
         }
         b_.keep(value);
      }
      shader_[arm].instrs.clear();
   }

   Value select(Value condition, Value if_true, Value if_false)
   {
      if (shader_[if_true].op == Op::undef)
         return if_false;
      if (shader_[if_false].op == Op::undef || if_true == if_false)
         return if_true;
      return b_.bcsel(condition, if_true, if_false);
   }

   Shader& shader_;
   Builder b_;
};

} // namespace

bool opt_if_convert(Shader& shader)
{
   return !is_straight_line(shader) && IfConverter(shader).run();
}

} // namespace halfpipe::nir
