// Checks every rule in the tables: that it is true, and that the matcher does what it says.

#include "compiler/nir/evaluate.h"
#include "compiler/nir/rewrite.h"
#include "compiler/nir/rules/rules.h"
#include "compiler/nir/rules/tests/claims.h"
#include "compiler/nir/rules/tests/prover.h"
#include "compiler/nir/tests/samples.h"
#include "compiler/nir/validate.h"
#include "util/format.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace halfpipe::nir::rules {
namespace {

/// From the strongest.
enum class Method : uint8_t { Exhausted, Proved, Sampled, SampledAsReals };
constexpr const char* method_names[] = {"exhausted", "proved", "sampled", "sampled as reals"};

constexpr size_t batch_rows = 4096;
constexpr unsigned unproved_batches = 64;
constexpr unsigned matched_examples = 16;

struct Verdict {
   Method method;
   std::string fault; ///< Empty if the claim holds.
};

bool run_phase(Shader& shader, Phase phase)
{
   switch (phase) {
   case Phase::Approximate: return approximate_alu(shader);
   case Phase::Lower: return lower_alu(shader);
   case Phase::Late: return opt_algebraic_late(shader);
   case Phase::Build:
   case Phase::Early: break;
   }
   return opt_algebraic(shader);
}

class Check {
public:
   Check(const RuleClaims& rule, const Claim& claim)
      : rule_(rule), claim_(claim), subject_(claim.subject), comparison_(claim.comparison)
   {
   }

   Verdict judge()
   {
      const std::vector<uint8_t>& sizes = subject_.input_sizes();
      if (rule_.is_real)
         return {Method::SampledAsReals, sample(4)};
      if (std::accumulate(sizes.begin(), sizes.end(), 0U) <= 16)
         return {Method::Exhausted, try_inputs(all_inputs(sizes))};
      // Sampling comes first in any case, since a proof does not show that the rule ever applies.
      if (std::string fault = sample(4); !fault.empty())
         return {Method::Sampled, fault};
      const Proof proof = prove(subject_, comparison_);
      if (proof.outcome == Proof::Outcome::Open)
         return {Method::Sampled, sample(unproved_batches)};
      if (proof.outcome == Proof::Outcome::Proved)
         return {Method::Proved};
      const std::string fault = try_inputs(proof.counterexample);
      return {Method::Proved, fault.empty() ? "Z3 and the evaluator disagree" : fault};
   }

   bool ever_applies() const { return !examples_.empty(); }

   /// Gives the pattern to the rule's pass, with the constants of inputs that the rule applies to.
   std::string try_matcher() const
   {
      for (const std::vector<Column>& inputs : examples_) {
         Shader shader = pattern_alone(inputs);
         if (!run_phase(shader, rule_.phase) && !rule_.needs_analysis)
            return "the matcher passes over it for " + describe_row(inputs, 0);
         validate(shader);
         const Column pair[] = {subject_.run(inputs)[Claim::Pattern],
                                Circuit(std::move(shader)).run(inputs)[0]};
         if (!comparison_.run(pair)[0][0])
            return fmt::format("for {}, the pattern and what the matcher makes of it give {}",
                               describe_row(inputs, 0), describe_row(pair, 0));
      }
      return "";
   }

private:
   Shader pattern_alone(std::span<const Column> inputs) const
   {
      Shader shader = subject_.shader();
      const Value root = subject_.results()[Claim::Pattern];
      std::vector<bool> is_needed(shader.num_values());
      is_needed[root.index] = true;
      for (uint32_t i = root.index + 1; i-- > 0;) {
         for (const Value source : shader[Value(i)].sources())
            is_needed[source.index] = is_needed[source.index] || is_needed[i];
      }
      rewrite(shader, [&](Builder& b, Value value, Instr& instr) -> Rewritten {
         if (instr.op == Op::load_param && claim_.constants >> instr.param() & 1)
            return b.imm(inputs[instr.param()][0], instr.bit_size);
         const bool is_result = instr.op == Op::store_preamble && instr.slot() == Claim::Pattern;
         return is_result || is_needed[value.index] ? Rewritten{} : Rewritten::removed();
      });
      return shader;
   }

   /// Small multiples of 1/8, with which little is rounded.
   std::vector<Column> draw_reals()
   {
      std::vector<Column> inputs;
      for (const unsigned size : subject_.input_sizes()) {
         for (uint64_t& bits : inputs.emplace_back(batch_rows))
            bits = size == 1 ? random_.below(2) : float_bits(random_.below(65) / 8.0 - 4, size);
      }
      return inputs;
   }

   std::string sample(unsigned batches)
   {
      std::string fault;
      for (unsigned i = 0; i < batches && fault.empty(); ++i)
         fault =
            try_inputs(rule_.is_real ? draw_reals()
                                     : draw_inputs(random_, subject_.input_sizes(), batch_rows));
      return fault;
   }

   std::string try_inputs(const std::vector<Column>& inputs)
   {
      const std::vector<Column> results = subject_.run(inputs);
      const auto sides = std::span(results).first(2);
      const Column same = comparison_.run(sides)[0];
      for (size_t row = 0; row < same.size(); ++row) {
         if (!results[Claim::Applies][row])
            continue;
         if (!same[row])
            return fmt::format("for {}, its sides give {}", describe_row(inputs, row),
                               describe_row(sides, row));
         if (!results[Claim::KeepsFlags][row])
            return fmt::format("for {}, only the replacement wraps", describe_row(inputs, row));
         keep_example(inputs, row);
      }
      return "";
   }

   /// Reservoir sampling, so that the examples are not all the smallest inputs.
   void keep_example(std::span<const Column> inputs, size_t row)
   {
      if (examples_.size() < matched_examples)
         examples_.emplace_back();
      const unsigned place =
         ++applied_ <= matched_examples ? applied_ - 1 : random_.below(applied_);
      if (place >= matched_examples)
         return;
      examples_[place].clear();
      for (const Column& column : inputs)
         examples_[place].push_back({column[row]});
   }

   const RuleClaims& rule_;
   const Claim& claim_;
   Circuit subject_;
   Circuit comparison_;
   Random random_{1};
   std::vector<std::vector<Column>> examples_;
   unsigned applied_ = 0;
};

/// Prints the counts that docs/rules.md gives. A rule counts under its weakest claim.
class Tally final : public testing::Environment {
public:
   void TearDown() override
   {
      for (size_t i = 0; i < std::size(method_names); ++i)
         fmt::print("{}: {} rules, {} claims\n", method_names[i], rules[i], claims[i]);
   }

   unsigned rules[std::size(method_names)] = {};
   unsigned claims[std::size(method_names)] = {};
};

auto* const tally = static_cast<Tally*>(testing::AddGlobalTestEnvironment(new Tally));

class Rule : public testing::TestWithParam<size_t> {};

TEST_P(Rule, Holds)
{
   const RuleClaims& rule = table_claims()[GetParam()];
   size_t weakest = 0;
   for (const Claim& claim : rule.claims) {
      SCOPED_TRACE(fmt::format("{}: {} {}", rule.source, rule.pattern, claim.variant));
      Check check(rule, claim);
      const Verdict verdict = check.judge();
      ASSERT_EQ(verdict.fault, "");
      ASSERT_TRUE(check.ever_applies());
      ASSERT_EQ(check.try_matcher(), "");
      ++tally->claims[static_cast<size_t>(verdict.method)];
      weakest = std::max(weakest, static_cast<size_t>(verdict.method));
   }
   ++tally->rules[weakest];
   RecordProperty("method", method_names[weakest]);
}

std::string name_of(const testing::TestParamInfo<size_t>& info)
{
   std::string name = table_claims()[info.param].source;
   return fmt::format("{}_{}", name.replace(name.find(".py:"), 4, "_"), info.param);
}

INSTANTIATE_TEST_SUITE_P(Table, Rule, testing::Range(size_t{0}, table_claims().size()), name_of);

Check check_of_wrong_rule(std::string_view pattern)
{
   const auto rule = std::ranges::find(wrong_claims(), pattern, &RuleClaims::pattern);
   return {*rule, rule->claims[0]};
}

TEST(WrongRules, EachKindOfCheckRefutesOne)
{
   const std::pair<const char*, Method> cases[] = {
      {"iabs(a)", Method::Exhausted},
      {"ieq(imul(a, 305419897), 610839777)", Method::Proved},
      {"iand(flt(1234.566, a), flt(a, 1234.567))", Method::Proved},
      {"fexp2(flog2(a))", Method::Sampled},
      {"fadd(a, 0.0)", Method::Sampled},
      {"fmul(a, 0.0)", Method::Sampled},
      {"fsqrt(fmul(a, a))", Method::SampledAsReals},
      {"fdiv(a, b)", Method::Sampled},
      {"isub(a, k)", Method::Sampled},
   };
   for (const auto& [pattern, method] : cases) {
      const Verdict verdict = check_of_wrong_rule(pattern).judge();
      EXPECT_NE(verdict.fault.find("for 0x"), std::string::npos) << pattern;
      EXPECT_EQ(verdict.method, method) << pattern;
   }
}

TEST(WrongRules, OneThatNeverAppliesIsNoticed)
{
   Check check = check_of_wrong_rule("iadd(a, k)");
   EXPECT_EQ(check.judge().fault, "");
   EXPECT_FALSE(check.ever_applies());
}

TEST(WrongRules, OneThatTheMatcherLacksIsNoticed)
{
   Check check = check_of_wrong_rule("iand(flt(1234.566, a), flt(a, 1234.567))");
   check.judge();
   EXPECT_NE(check.try_matcher(), "");
}

} // namespace
} // namespace halfpipe::nir::rules
