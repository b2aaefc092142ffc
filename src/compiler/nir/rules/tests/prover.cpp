#include "compiler/nir/rules/tests/prover.h"

#include "compiler/nir/rules/tests/claims.h"
#include "compiler/nir/rules/tests/theory.h"

#include <algorithm>
#include <map>

namespace halfpipe::nir::rules {
namespace {

using Terms = std::vector<z3::expr>;

/// In Z3's own steps, of which it takes some five million a second. More rarely helps with floats.
unsigned work_limit(const Circuit& circuit)
{
   const bool has_floats = std::ranges::any_of(circuit.instrs(), [&](Value value) {
      return circuit.shader()[value].info().sources[0].base == BaseType::Float;
   });
   return has_floats ? 1'500'000 : 8'000'000;
}

/// The circuit's results, or nothing if it has an opcode that is in neither theory.
Terms translate_circuit(z3::context& context, const Circuit& circuit, const Terms& inputs)
{
   const Shader& shader = circuit.shader();
   std::map<Value, z3::expr> terms;
   const auto terms_of = [&](std::span<const Value> values) {
      Terms list;
      for (const Value value : values) {
         const Instr& instr = shader[value];
         list.push_back(instr.is_constant()          ? context.bv_val(instr.bits(), instr.bit_size)
                        : instr.op == Op::load_param ? inputs[instr.param()]
                                                     : terms.at(value));
      }
      return list;
   };
   for (const Value value : circuit.instrs()) {
      if (!shader[value].is_alu())
         continue;
      const std::optional<z3::expr> term = translate(
         shader[value], terms_of(shader[value].sources()), shader.options.target.float_mode);
      if (!term)
         return {};
      terms.emplace(value, *term);
   }
   return terms_of(circuit.results());
}

} // namespace

Proof prove(const Circuit& subject, const Circuit& comparison)
{
   z3::context context;
   Terms inputs;
   for (const unsigned size : subject.input_sizes())
      inputs.push_back(context.bv_const(std::to_string(inputs.size()).c_str(), size));
   const Terms results = translate_circuit(context, subject, inputs);
   const Terms same = results.empty() ? Terms{} : translate_circuit(context, comparison, results);
   if (same.empty())
      return {};

   const auto step = [&](const char* name) { return z3::tactic(context, name); };
   z3::params expand(context);
   expand.set("som", true);
   z3::solver solver = (z3::with(step("simplify"), expand) & step("fpa2bv") & step("simplify") &
                        step("propagate-values") & step("bit-blast") & step("sat"))
                          .mk_solver();
   solver.set("rlimit", work_limit(subject));
   solver.add(results[Claim::Applies] == 1 && (same[0] & results[Claim::KeepsFlags]) == 0);
   const z3::check_result outcome = solver.check();
   if (outcome != z3::sat)
      return {outcome == z3::unsat ? Proof::Outcome::Proved : Proof::Outcome::Open};

   Proof proof{Proof::Outcome::Refuted};
   for (const z3::expr& input : inputs)
      proof.counterexample.push_back({solver.get_model().eval(input, true).get_numeral_uint64()});
   return proof;
}

std::optional<Column> evaluate_in_theory(const Circuit& circuit, std::span<const Column> inputs)
{
   z3::context context;
   Column results;
   for (size_t row = 0; row < inputs[0].size(); ++row) {
      Terms values;
      for (size_t i = 0; i < inputs.size(); ++i)
         values.push_back(context.bv_val(inputs[i][row], circuit.input_sizes()[i]));
      const Terms terms = translate_circuit(context, circuit, values);
      if (terms.empty())
         return std::nullopt;
      results.push_back(terms[0].simplify().get_numeral_uint64());
   }
   return results;
}

} // namespace halfpipe::nir::rules
