// An indexed register must wait for its index to be set up, and ties the whole array to consecutive
// registers, which every direct access then reaches through a move. For a short array it is cheaper
// to compare the index with each position and select.

#include "compiler/nir/derefs.h"
#include "compiler/nir/lower/lower.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr uint64_t never = uint64_t{1} << 40;

bool is_access(const Instr& instr)
{
   return instr.op == Op::load_deref || instr.op == Op::store_deref;
}

bool is_indirect(const Shader& shader, const Instr& step)
{
   if (step.op != Op::deref_array)
      return false;
   const std::optional<uint64_t> index = shader.as_constant(step.source(1));
   return !index || *index >= shader.types[shader[step.source(0)].type()].length;
}

/// How many places a deref may point to.
uint64_t count_candidates(const Shader& shader, Value deref)
{
   uint64_t count = 1;
   for (const Instr* step = &shader[deref]; selects_part(*step); step = &shader[step->source(0)]) {
      if (is_indirect(shader, *step))
         count *= shader.types[shader[step->source(0)].type()].length;
   }
   return count;
}

struct Alternatives {
   uint64_t selecting = 0;
   uint64_t indexing = 0;
};

IdVector<VariableId, Alternatives> estimate(const Shader& shader)
{
   const uint64_t address_cost = shader.options.target.costs.register_index.total();
   IdVector<VariableId, Alternatives> costs(shader.variables.size());
   for_each_deref_use(shader, [&](const Instr& user, unsigned source, Value deref) {
      const VariableId variable = shader.root_variable(deref);
      if (!variable || !local_modes.has(shader[deref].mode()))
         return;
      Alternatives& cost = costs[variable];
      const uint64_t candidates = count_candidates(shader, deref);
      const uint64_t scalars = shader.types[shader[deref].type()].num_scalars;
      if (!is_access(user) || source != 0 || candidates == 0)
         cost.selecting = never;
      else if (candidates > 1)
         cost.selecting += (candidates - (user.op == Op::load_deref)) * (scalars + 1);
      cost.indexing += scalars + (candidates > 1 ? address_cost : 0);
   });
   return costs;
}

/// A direct deref, and the condition under which an indirect one points there.
struct Candidate {
   Value deref;
   Value condition;
};

std::vector<Candidate> candidates_of(Builder& b, Value deref)
{
   const Instr& step = b[deref];
   if (!selects_part(step))
      return {{deref, b.imm_bool(true)}};

   std::vector<Candidate> candidates;
   for (const Candidate outer : candidates_of(b, step.source(0))) {
      if (step.op == Op::deref_struct) {
         candidates.push_back({b.deref_struct(outer.deref, step.member()), outer.condition});
      } else if (!is_indirect(b.shader, step)) {
         candidates.push_back({b.deref_array(outer.deref, step.source(1)), outer.condition});
      } else {
         for (uint32_t i = 0; i < b.shader.types[b[outer.deref].type()].length; ++i) {
            const Value matches = b.ieq(step.source(1), b.imm_like(step.source(1), i));
            candidates.push_back({b.deref_child(outer.deref, i), b.iand(outer.condition, matches)});
         }
      }
   }
   return candidates;
}

Values select(Builder& b, Value condition, std::span<const Value> chosen, Values otherwise)
{
   for (size_t i = 0; i < chosen.size(); ++i)
      otherwise[i] = b.bcsel(condition, chosen[i], otherwise[i]);
   return otherwise;
}

Rewritten access_by_selects(Builder& b, const Instr& access)
{
   const std::vector<Candidate> candidates = candidates_of(b, access.source(0));
   if (access.op == Op::store_deref) {
      for (const auto [deref, condition] : candidates)
         b.store_deref(deref, select(b, condition, access.variadic_sources(), b.load_deref(deref)));
      return Rewritten::removed();
   }
   Values result = b.load_deref(candidates[0].deref);
   for (const auto [deref, condition] : std::span(candidates).subspan(1))
      result = select(b, condition, b.load_deref(deref), result);
   return result;
}

} // namespace

bool lower_indirect_derefs(Shader& shader)
{
   if (!has_variables(shader, local_modes))
      return false;

   const IdVector<VariableId, Alternatives> costs = estimate(shader);
   return rewrite(shader, [&](Builder& b, Value, Instr& instr) -> Rewritten {
      if (!is_access(instr) || !local_modes.has(b[instr.source(0)].mode()))
         return {};
      const ScalarRange range = scalar_range(shader, instr.source(0));
      if (!range.variable || range.exact ||
          costs[range.variable].selecting > costs[range.variable].indexing)
         return {};
      if (shader.variables[range.variable].relaxed)
         b.flags = Flag::Relaxed;
      return access_by_selects(b, instr);
   });
}

} // namespace halfpipe::nir
