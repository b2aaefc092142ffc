#include "compiler/nir/rules/rules.h"

#include "compiler/nir/rewrite.h"
#include "compiler/nir/rules/live_uses.h"
#include "compiler/nir/rules/table.h"

namespace halfpipe::nir {
namespace {

/// Operands come before their users, so a rule sees them in their final form.
class Sweep {
public:
   Sweep(Shader& shader, rules::Phase phase)
      : shader_(shader), blocks_(all_blocks(shader)), uses_(shader, blocks_), rewriter_(shader)
   {
      rewriter_.builder.rule_context = {phase, &uses_};
   }

   bool run()
   {
      for (const BlockId block : blocks_) {
         for (const Value phi : shader_[block].phis)
            forward_if_trivial(phi);
         rewriter_.rewrite_block(
            block, [&](Builder& b, Value value, Instr& instr) { return visit(b, value, instr); });
      }
      if (!rewriter_.finish())
         return false;
      for (const BlockId block : blocks_)
         std::erase_if(shader_[block].instrs, [&](Value value) { return uses_.is_dead(value); });
      return true;
   }

private:
   void forward_if_trivial(Value phi)
   {
      shader_.resolve_sources(phi);
      if (const Value only = only_source(shader_, phi)) {
         uses_.transfer(phi, only);
         shader_.replace(phi, only);
      }
   }

   Rewritten visit(Builder& b, Value value, const Instr& instr)
   {
      if (uses_.is_dead(value))
         return Rewritten::removed();
      if (!instr.num_components)
         return {};
      const Value result = b.simplify_or_keep(value);
      if (result != value)
         uses_.transfer(value, result);
      return result;
   }

   Shader& shader_;
   const std::vector<BlockId> blocks_;
   rules::LiveUses uses_;
   Rewriter rewriter_;
};

/// Applies the rules of `phase` to the opcodes that are `chosen`, and touches no others.
bool expand(Shader& shader, rules::Phase phase, bool rules::Root::*chosen)
{
   const rules::Table& table = *shader.options.target.rules;
   return rewrite(shader, [&](Builder& b, Value value, Instr& instr) -> Rewritten {
      if (!instr.is_alu() || !(table.root(instr.op).*chosen))
         return {};
      b.rule_context.phase = phase;
      return b.simplify_or_keep(value);
   });
}

} // namespace

bool opt_algebraic(Shader& shader)
{
   return Sweep(shader, rules::Phase::Early).run();
}

bool opt_algebraic_late(Shader& shader)
{
   return Sweep(shader, rules::Phase::Late).run();
}

bool approximate_alu(Shader& shader)
{
   return needs_approximations(shader) &&
          expand(shader, rules::Phase::Approximate, &rules::Root::is_approximated);
}

bool lower_alu(Shader& shader)
{
   return expand(shader, rules::Phase::Lower, &rules::Root::is_lowered);
}

bool needs_approximations(const Shader& shader)
{
   const rules::Table& table = *shader.options.target.rules;
   return any_instr(shader, [&](const Instr& instr) {
      return instr.is_alu() && table.root(instr.op).is_approximated;
   });
}

} // namespace halfpipe::nir
