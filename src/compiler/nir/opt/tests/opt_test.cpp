// What the cases in the .nir files cannot show: refusals and limits.

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/derefs.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/size_limits.h"
#include "compiler/nir/validate.h"
#include "util/error.h"

#include <gtest/gtest.h>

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

   EXPECT_TRUE(unroll_innermost_loops(shader));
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
   return unroll_innermost_loops(shader);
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

} // namespace
} // namespace halfpipe::nir
