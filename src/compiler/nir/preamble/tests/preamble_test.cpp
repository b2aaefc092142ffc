#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/preamble/opt_preamble.h"
#include "compiler/nir/validate.h"
#include "execution/interpreter/engine.h"
#include "execution/verify/difference.h"

#include <gtest/gtest.h>

namespace halfpipe::nir {
namespace {

/// Uniforms and modifiers are free, a reciprocal is dear, and only arithmetic reads a slot in
/// place.
class ToyTarget final : public PreambleTarget {
public:
   unsigned cost(const Shader&, const Instr& instr) const override
   {
      if (instr.op == Op::frcp || instr.op == Op::txs)
         return 8;
      return (instr.is_alu() && instr.op != Op::fneg) || instr.op == Op::phi;
   }
   bool may_run_in_preamble(const Shader&, const Instr& instr) const override
   {
      return instr.op != Op::fsqrt;
   }
   unsigned read_cost(const Shader&, const Instr& user, unsigned) const override
   {
      return !user.is_alu();
   }
};

/// The body may use the uniforms %u and %w, the varying %x and a 2D image, and ends with %result.
class Preamble : public testing::Test {
protected:
   /// Returns the slots taken, once the shader has given the same results as before.
   uint32_t move(const std::string& body, uint32_t max_slots = 16)
   {
      const std::string text = R"(shader vertex
         var uniforms push_constant vector(f32, 2)
         var image image sampled_image(base=float bits=32)
         function main "main" entry {
            %image = deref_var variable=image
            %u:32 = load_push_constant 0 align=4 range_end=8
            %w:32 = load_push_constant 0 base=4 align=4 range_end=8
            %index = load_vertex_index
            %x = u2f32 %index
         )" + body + "\nstore_output %result output=position base_type=float\n}\n";
      unit_ = pipeline::read_text(text, "test.nir");
      opt_dce(shader());
      const pipeline::Unit before = unit_;
      const uint32_t slots = opt_preamble(shader(), ToyTarget(), max_slots);
      if (slots)
         opt_dead_cf(shader());
      validate(shader());
      EXPECT_EQ(count(Op::store_preamble, shader().preamble), slots);

      const verify::Declarations declarations(before);
      for (unsigned seed = 0; seed < verify::seed_count; ++seed) {
         const verify::SeededRun expected(declarations, seed, *interp::make_engine(before));
         const verify::SeededRun got(declarations, seed, *interp::make_engine(unit_));
         EXPECT_EQ(first_difference(expected, got, verify::Varyings::SameSlots), std::nullopt);
      }
      return slots;
   }

   Shader& shader() { return unit_.shaders[0]; }
   unsigned in_body(Op op) { return count(op, shader().entry_point); }

   unsigned count(Op op, FunctionId function)
   {
      unsigned found = 0;
      for (const BlockId block :
           function ? blocks_of(shader(), function) : std::vector<BlockId>()) {
         for (const Value value : shader()[block].instrs)
            found += shader()[value].op == op;
      }
      return found;
   }

private:
   pipeline::Unit unit_;
};

TEST_F(Preamble, StoresOnlyTheEndOfAChain)
{
   EXPECT_EQ(move("%a = fmul %u, %w\n%b = fadd %a, %u\n%c = fmul %a, %b\n%result = fadd %c, %x"),
             1U);
   EXPECT_EQ(in_body(Op::fmul), 0U);
}

TEST_F(Preamble, LeavesWhatSavesNothing)
{
   EXPECT_EQ(move("%a = fneg %u\n%result = fadd %a, %x"), 0U);
   EXPECT_EQ(move("%result = fmul %u, %w"), 0U);
   EXPECT_EQ(move("%less = flt %u, %w\n%result = bcsel %less, %x, 1.0"), 0U);
   EXPECT_FALSE(shader().preamble);
}

TEST_F(Preamble, StopsAtWhatTheTargetRefuses)
{
   EXPECT_EQ(move("%a = fmul %u, %u\n%b = fsqrt %a\n%c = fmul %b, %w\n%result = fadd %c, %x"), 1U);
   EXPECT_EQ(in_body(Op::fsqrt), 1U);
}

TEST_F(Preamble, GivesAShortBudgetToTheDearest)
{
   const std::string body = R"(
      %cheap = fmul %u, %w
      %dear = frcp %u
      %a = fadd %dear, 1.0
      %b = fadd %dear, 2.0
      %p = fmul %x, %a
      %q = fmul %p, %b
      %result = fmul %q, %cheap)";
   EXPECT_EQ(move(body, 0), 0U);
   EXPECT_EQ(move(body, 1), 1U);
   EXPECT_EQ(in_body(Op::frcp), 0U);
   // The reciprocal's own slot is handed on once nothing reads it.
   EXPECT_EQ(move(body, 3), 3U);
   EXPECT_EQ(in_body(Op::fmul), 3U);
   EXPECT_EQ(in_body(Op::fadd), 0U);
}

TEST_F(Preamble, TakesAUniformIfWhole)
{
   EXPECT_EQ(move(R"(
      %less = flt %u, %w
      if %less {
         %a = frcp %u
      } else {
         %b = fmul %w, %w
      }
      %p = phi %a, %b
      %result = fadd %p, %x)"),
             1U);
   EXPECT_EQ(blocks_of(shader(), shader().entry_point).size(), 1U);
}

TEST_F(Preamble, StoresAConditionAndAPhiSource)
{
   EXPECT_EQ(move(R"(
      %a = fmul %u, %w
      %less = flt %a, 0.5
      if %less {
         %b = frcp %w
      }
      %result = phi %b, %x)"),
             2U);
   EXPECT_EQ(in_body(Op::flt) + in_body(Op::frcp), 0U);
}

TEST_F(Preamble, KeepsAHalfInTheFormOfEachUse)
{
   EXPECT_EQ(move(R"(
      %h = f2f16 %u
      %y = f2f16 %x
      %p = fmul %h, %y
      %less = flt %x, 2.0
      %q = bcsel %less, %p, %h
      %result = f2f32 %q)"),
             2U);
}

TEST_F(Preamble, SpeculatesASizeQueryButNoGuardedLoad)
{
   EXPECT_EQ(move(R"(
      %offset = iand %u, 12
      %inside = ult %offset, 8
      if %inside {
         %size:32x2 = txs texture: %image, lod: 0 dim=2d
         %width = extract %size
         %scale = u2f32 %width
         %a:32 = load_push_constant %offset align=4 range_end=8
         %b = frcp %a
         %c = fmul %b, %scale
      }
      %result = phi %c, %x)"),
             1U);
   EXPECT_EQ(in_body(Op::txs), 0U);
   EXPECT_EQ(in_body(Op::frcp), 1U);
}

TEST_F(Preamble, IsPrunedWithItsBody)
{
   ASSERT_EQ(move(R"(
      %a = frcp %u
      %b = fmul %u, %w
      %other = fmul %a, %x
      store_output %other base_type=float
      %result = fadd %b, %x)"),
             2U);
   const auto drop_last_store = [&](size_t from_end) {
      std::vector<Value>& instrs = shader()[shader().functions[shader().entry_point].first].instrs;
      for (auto at = instrs.end(); at != instrs.begin();) {
         if (shader()[*--at].op == Op::store_output && from_end-- == 0) {
            instrs.erase(at);
            break;
         }
      }
      opt_dce(shader());
   };
   EXPECT_FALSE(prune_preamble(shader()));
   drop_last_store(1);
   EXPECT_TRUE(prune_preamble(shader()));
   opt_dce(shader());
   validate(shader());
   EXPECT_EQ(count(Op::frcp, shader().preamble), 0U);
   EXPECT_EQ(count(Op::store_preamble, shader().preamble), 1U);
   drop_last_store(0);
   EXPECT_TRUE(prune_preamble(shader()));
   EXPECT_FALSE(shader().preamble);
}

} // namespace
} // namespace halfpipe::nir
