#include "compiler/nir/opt/float_tree.h"

#include "compiler/nir/control_flow.h"
#include "compiler/nir/preamble/per_draw.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr uint32_t special_function_latency = 16;
constexpr uint32_t memory_latency = 32;
/// Coefficients are built by recursion, and nest as deep as the tree is large.
constexpr unsigned max_nodes = 256;

} // namespace

FloatFacts::FloatFacts(const Shader& shader, std::span<const BlockId> blocks)
   : shader_(shader), facts_(shader.num_values())
{
   for (const BlockId block : blocks)
      for_each_use(shader, block,
                   [&](Value source) { facts_[source].uses += facts_[source].uses < 2; });
   surroundings.ready.resize(shader.num_values());
   for (const BlockId block : blocks) {
      for (const Value phi : shader[block].phis)
         facts_[phi].varies = true;
      for (const Value value : shader[block].instrs)
         note(value, shader[value]);
   }
   std::ranges::sort(surroundings.pairs);
}

const Instr* FloatFacts::fusable_product(Value value) const
{
   if (has_one_use(value) && shader_[value].op == Op::fneg)
      value = shader_[value].source(0);
   return has_one_use(value) && varies(value) && shader_[value].op == Op::fmul ? &shader_[value]
                                                                               : nullptr;
}

void FloatFacts::note(Value value, const Instr& instr)
{
   facts_[value].varies =
      std::ranges::any_of(instr.sources(), [&](Value source) { return varies(source); }) ||
      (!instr.is_alu() &&
       (!is_same_for_draw(shader_, instr) || (instr.is(Trait::Texture) && instr.op != Op::txs)));
   if (!varies(value))
      return;
   surroundings.ready[value] = ready_time(instr);
   if (instr.op == Op::ffloor || instr.op == Op::fceil || instr.op == Op::ftrunc ||
       instr.op == Op::fround_even)
      facts_[instr.source(0)].is_rounded = true;
   for (unsigned i = 0; i < 2 && instr.op == Op::fmul; ++i) {
      if (const Instr* inner = fusable_product(instr.source(i))) {
         for (const Value factor : inner->sources())
            surroundings.pairs.push_back(Surroundings::pair(factor, instr.source(1 - i)));
      }
   }
}

uint32_t FloatFacts::ready_time(const Instr& instr) const
{
   const auto& ready = surroundings.ready;
   for (unsigned i = 0; i < 2 && instr.op == Op::fadd; ++i) {
      if (fusable_product(instr.source(i)))
         return std::max(ready[instr.source(i)], ready[instr.source(1 - i)] + addend_latency);
   }
   uint32_t latest = 0;
   for (const Value source : instr.sources())
      latest = std::max(latest, ready[source]);
   switch (instr.op) {
   case Op::extract:
   case Op::fneg:
   case Op::fabs:
   case Op::fsat: return latest;
   case Op::frcp:
   case Op::frsq:
   case Op::fsqrt:
   case Op::fexp2:
   case Op::flog2: return latest + special_function_latency;
   default:
      return latest + (instr.info().traits.has_any(Trait::Texture | Trait::Reads) ? memory_latency
                                                                                  : alu_latency);
   }
}

FloatTree::FloatTree(const Shader& shader, const FloatFacts& facts, Coefficients& coefficients,
                     Value root)
   : shader_(shader), facts_(facts), coefficients_(coefficients), root_(root)
{
   pending_.push_back({root});
   while (!pending_.empty()) {
      const Part part = pending_.back();
      pending_.pop_back();
      expand(part);
   }
}

bool FloatTree::can_enter(Value value) const
{
   if (value == root_)
      return true;
   const Instr& instr = shader_[value];
   const Instr& root = shader_[root_];
   return facts_.has_one_use(value) && is_arithmetic(instr) && instr.block == root.block &&
          nodes.size() < max_nodes &&
          (instr.op == Op::fneg || instr.flags.has(Flag::Relaxed) == root.flags.has(Flag::Relaxed));
}

void FloatTree::enter(Value value)
{
   nodes.push_back(value);
   const Instr& instr = shader_[value];
   if (instr.op == Op::fneg)
      return;
   flags &= instr.flags;
   instructions += instr.op == Op::fmul || !(facts_.fusable_product(instr.source(0)) ||
                                             facts_.fusable_product(instr.source(1)));
}

void FloatTree::expand(Part part)
{
   const auto add = [&](const Term& term) { add_term(terms, term, coefficients_); };
   if (!facts_.varies(part.value))
      return add({coefficients_.multiply(part.coefficient, coefficients_.of(shader_, part.value))});

   const Instr& instr = shader_[part.value];
   if (!can_enter(part.value) || (instr.op == Op::fadd && !may_distribute(part.coefficient, instr)))
      return add(instr.op == Op::fneg ? Term{-part.coefficient, 1, {instr.source(0)}}
                                      : Term{part.coefficient, 1, {part.value}});

   enter(part.value);
   if (instr.op == Op::fmul)
      return expand_product(part);
   for (const Value source : instr.sources())
      pending_.push_back({source, instr.op == Op::fneg ? -part.coefficient : part.coefficient});
}

void FloatTree::expand_product(const Part& part)
{
   Term term{part.coefficient};
   Values factors(shader_[part.value].sources());
   while (!factors.empty()) {
      const Value factor = factors.back();
      factors.pop_back();
      const Instr& instr = shader_[factor];
      const bool has_room = term.num_factors + factors.size() + 2 <= Term::max_factors;
      if (!facts_.varies(factor)) {
         term.coefficient =
            coefficients_.multiply(term.coefficient, coefficients_.of(shader_, factor));
      } else if ((instr.op == Op::fneg || (instr.op == Op::fmul && has_room)) &&
                 can_enter(factor)) {
         enter(factor);
         factors.append(instr.sources());
         term.coefficient = instr.op == Op::fneg ? -term.coefficient : term.coefficient;
      } else {
         term.factors[term.num_factors++] = factor;
      }
   }
   if (term.num_factors == 1)
      return pending_.push_back({term.factors[0], term.coefficient});
   std::ranges::sort(term.factors);
   add_term(terms, term, coefficients_);
}

} // namespace halfpipe::nir
