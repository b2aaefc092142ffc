// What the cases in the .nir files cannot show: refusals, limits, and inexact rewrites at work.

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/evaluate.h"
#include "compiler/nir/limits.h"
#include "compiler/nir/lower/derefs.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/validate.h"
#include "util/error.h"

#include <gtest/gtest.h>

#include <random>

namespace halfpipe::nir {
namespace {

/// Each function calls the next `calls` times. The last calls the first if the chain is a cycle.
std::string refusal_of_chain(unsigned length, unsigned calls, bool is_cycle)
{
   Shader shader(Stage::Compute);
   for (unsigned i = 1; i < length; ++i)
      shader.add_function(fmt::format("f{}", i));
   Builder b(shader);
   for (unsigned i = 0; i < length - !is_cycle; ++i) {
      b.move_to(shader.functions[FunctionId(i)].first);
      for (unsigned call = 0; call < calls; ++call)
         b.call({}, {FunctionId((i + 1) % length)});
   }
   try {
      inline_functions(shader);
   } catch (const Unsupported& error) {
      return error.what();
   }
   return "";
}

TEST(Inlining, RefusesWhatCannotBeInlined)
{
   EXPECT_EQ(refusal_of_chain(10, 2, false), "");
   EXPECT_EQ(refusal_of_chain(3, 1, true),
             "function 'main' is recursive, and a GPU has no call stack");
   EXPECT_EQ(refusal_of_chain(300, 1, false), "calls nest more than 256 deep at function 'f257'");
   EXPECT_EQ(refusal_of_chain(100, 2, false),
             "with its calls inlined, function 'f81' passes the limit of 524288 instructions");
}

TEST(Unrolling, GrowthIsBoundedEvenOnRequest)
{
   Shader shader(Stage::Compute);
   Builder b(shader);
   b.move_to(shader.functions[shader.entry_point].first);
   const auto nest = [&](auto& self, unsigned depth) -> void {
      build_counted_loop(b, b.imm(0), b.imm(30), b.imm(1), [&](Value i) {
         b.store_shared(i, std::array{i}, {.align = 1});
         if (depth > 1)
            self(self, depth - 1);
      });
   };
   nest(nest, 6);
   for (Construct& construct : shader.constructs)
      construct.unroll = Construct::Unroll::Always;

   EXPECT_TRUE(opt_loop_unroll(shader));
   validate(shader);
   EXPECT_FALSE(is_straight_line(shader));
   EXPECT_LT(shader.num_values(), 100'000U);
}

bool unrolls(uint32_t trips, Construct::Unroll hint)
{
   Shader shader(Stage::Compute);
   Builder b(shader);
   b.move_to(shader.functions[shader.entry_point].first);
   build_counted_loop(b, b.imm(0), b.imm(trips), b.imm(1),
                      [&](Value i) { b.store_shared(i, std::array{i}, {.align = 1}); });
   for (Construct& construct : shader.constructs)
      construct.unroll = hint;
   return opt_loop_unroll(shader);
}

TEST(Unrolling, StopsAtTheDocumentedTripCounts)
{
   EXPECT_TRUE(unrolls(36, Construct::Unroll::Default));
   EXPECT_FALSE(unrolls(37, Construct::Unroll::Default));
   EXPECT_TRUE(unrolls(256, Construct::Unroll::Always));
   EXPECT_FALSE(unrolls(257, Construct::Unroll::Always));
}

TEST(Derefs, AChainIsFollowedUpToItsLimit)
{
   Shader shader(Stage::Compute);
   const TypeId word = shader.types.scalar(BaseType::Uint, 32);
   const VariableId variable = shader.variables.add({.type = word, .mode = Mode::Shared});
   Builder b(shader);
   b.move_to(shader.functions[shader.entry_point].first);
   const auto next = [&](Value pointer) {
      return b.deref_ptr_as_array(pointer, b.imm(1), {word, Mode::Shared, 4});
   };
   Value pointer = b.deref_var(variable);
   for (unsigned i = 0; i < max_deref_chain; ++i)
      pointer = next(pointer);
   EXPECT_EQ(shader.root_variable(pointer), variable);
   EXPECT_THROW(shader.root_variable(next(pointer)), Unsupported);
}

constexpr unsigned num_inputs = 4;
constexpr double largest_input = 3;

/// Sums and products of small integers, none so large that any order of them would round.
Shader random_polynomials(std::mt19937& random)
{
   Shader shader(Stage::Vertex);
   Builder b(shader, Builder::Style::Verbatim);
   b.move_to(shader.functions[shader.entry_point].first);
   b.flags = float_freedoms;
   std::vector<std::pair<Value, double>> values{{b.imm_float(2), 2}, {b.imm_float(-3), 3}};
   for (uint32_t i = 0; i < num_inputs; ++i) {
      values.emplace_back(b.load_attribute({i}), largest_input);
      values.emplace_back(b.load_preamble(32, {num_inputs + i}), largest_input);
   }
   const size_t num_leaves = values.size();
   const auto pick = [&] {
      return values[random() % 2 ? random() % num_leaves : values.size() - 1 - random() % 3];
   };
   while (values.size() < 40) {
      const auto [x, x_bound] = pick();
      const auto [y, y_bound] = pick();
      const unsigned choice = random() % 5;
      if (choice == 0)
         values.emplace_back(b.fneg(x), x_bound);
      else if (choice < 3 && x_bound * y_bound < 0x1p16)
         values.emplace_back(b.fmul(x, y), x_bound * y_bound);
      else if (x_bound + y_bound < 0x1p22)
         values.emplace_back(b.fadd(x, y), x_bound + y_bound);
   }
   for (uint32_t slot = 0; slot < 4; ++slot)
      b.store_output(values[values.size() - 1 - 5 * slot].first, {.slot = slot});
   opt_dce(shader);
   return shader;
}

std::vector<double> outputs(const Shader& shader, std::span<const double> inputs)
{
   IdVector<Value, uint64_t> bits(shader.num_values());
   std::vector<double> results;
   for_each_instr(shader, [&](Value value, const Instr& instr) {
      uint64_t sources[OpInfo::max_alu_sources] = {};
      for (unsigned i = 0; i < instr.num_sources; ++i)
         sources[i] = shader.as_constant(instr.source(i)).value_or(bits[instr.source(i)]);
      if (instr.is_alu())
         bits[value] = evaluate(instr.op, 32, sources, {});
      else if (instr.op == Op::store_output)
         results.push_back(float_value(sources[0], 32));
      else
         bits[value] = float_bits(inputs[instr.slot()], 32);
   });
   return results;
}

TEST(Reassociation, KeepsTheValueWhereNothingRounds)
{
   std::mt19937 random(1);
   unsigned changed = 0;
   for (int round = 0; round < 1000; ++round) {
      const Shader before = random_polynomials(random);
      Shader after(before);
      changed += opt_reassociate(after);
      validate(after);
      std::array<double, size_t{2} * num_inputs> inputs{};
      for (int trial = 0; trial < 4; ++trial) {
         for (double& input : inputs)
            input = static_cast<double>(random() % 7) - largest_input;
         ASSERT_EQ(outputs(before, inputs), outputs(after, inputs)) << "round " << round;
      }
   }
   EXPECT_GT(changed, 500U);
}

} // namespace
} // namespace halfpipe::nir
