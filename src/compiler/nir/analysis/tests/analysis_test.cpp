#include "compiler/nir/analysis/divergence.h"
#include "compiler/nir/analysis/dominance.h"
#include "compiler/nir/analysis/use_counts.h"
#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"

#include <gtest/gtest.h>

#include <random>

namespace halfpipe::nir {
namespace {

class Analysis : public testing::Test {
protected:
   Analysis()
   {
      b.move_to(shader.functions[shader.entry_point].first);
      lane = b.load_local_invocation_index();
      uniform = b.load_num_workgroups();
   }

   /// Opens `for (i = 0; i != end; ++i)`.
   std::pair<ConstructId, Value> counted_loop(Value end)
   {
      const ConstructId loop = b.push_loop();
      const Value i = b.loop_phi(b.imm(0));
      b.break_if(b.ieq(i, end), loop);
      b.set_next(i, b.iadd(i, b.imm(1)));
      return {loop, i};
   }

   Value is_zero(Value value) { return b.ieq(value, b.imm(0)); }

   Shader shader{Stage::Compute};
   Builder b{shader, Builder::Style::Verbatim};
   Value lane;
   Value uniform;
};

TEST_F(Analysis, PhisAndConditionsAreUses)
{
   const Value condition = is_zero(lane);
   b.pop(b.push_if(condition));
   const Value phi = b.phi(lane, uniform);
   const UseCounts uses = count_uses(shader);
   EXPECT_EQ(uses[lane], 2U);
   EXPECT_EQ(uses[condition], 1U);
   EXPECT_EQ(uses[phi], 0U);
}

TEST_F(Analysis, APhiDivergesWithItsBranch)
{
   const ConstructId together = b.push_if(is_zero(uniform));
   b.pop(together);
   const Value same = b.phi(b.imm(1), b.imm(2));
   const ConstructId apart = b.push_if(is_zero(lane));
   b.pop(apart);
   const Value differs = b.phi(b.imm(1), b.imm(2));
   const Value agreed = b.read_first_invocation(32, differs);

   const Divergence divergence(shader);
   EXPECT_FALSE(divergence.is_divergent(together));
   EXPECT_FALSE(divergence.is_divergent(same));
   EXPECT_TRUE(divergence.has_divergent_condition(apart));
   EXPECT_TRUE(divergence.is_divergent(differs));
   EXPECT_FALSE(divergence.is_divergent(agreed));
}

TEST_F(Analysis, ACounterDivergesOnlyAfterADivergentExit)
{
   const auto [loop, i] = counted_loop(lane);
   const Value inside = b.ineg(i);
   b.pop(loop);
   const Value after = b.ineg(i);

   const Divergence divergence(shader);
   EXPECT_TRUE(divergence.is_divergent(loop));
   EXPECT_FALSE(divergence.is_divergent_at(i, shader[loop].first));
   EXPECT_FALSE(divergence.is_divergent(inside));
   EXPECT_TRUE(divergence.is_divergent(i));
   EXPECT_TRUE(divergence.is_divergent(after));
}

TEST_F(Analysis, ADivergentContinueLeavesTheLoopUniform)
{
   const auto [loop, i] = counted_loop(uniform);
   const ConstructId body = b.push_scope();
   b.break_if(is_zero(lane), body);
   b.pop(body);
   b.pop(loop);
   const Value after = b.ineg(i);

   const Divergence divergence(shader);
   EXPECT_TRUE(divergence.is_divergent(body));
   EXPECT_FALSE(divergence.is_divergent(loop));
   EXPECT_FALSE(divergence.is_divergent(after));
}

TEST_F(Analysis, AUniformBreakDivergesOnceOthersHaveContinued)
{
   const auto [loop, i] = counted_loop(uniform);
   const ConstructId body = b.push_scope();
   b.break_if(is_zero(lane), body);
   b.break_if(is_zero(i), loop);
   b.pop(body);
   b.pop(loop);
   EXPECT_TRUE(Divergence(shader).is_divergent(loop));
}

TEST_F(Analysis, DivergenceCrossesAnyNumberOfBackEdges)
{
   const auto [loop, i] = counted_loop(uniform);
   b.move_to(shader[loop].first);
   Value last = lane;
   for (int link = 0; link < 20; ++link) {
      const Value phi = b.loop_phi(b.imm(0));
      b.set_next(phi, std::exchange(last, phi));
   }
   EXPECT_TRUE(Divergence(shader).is_divergent(last));
}

/// Whether some path from the start reaches `goal` without passing `avoided`.
bool can_avoid(const Shader& shader, BlockId avoided, BlockId goal)
{
   IdVector<BlockId, uint8_t> seen(shader.blocks.size());
   std::vector<BlockId> pending{shader.functions[shader.entry_point].first};
   while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (block == avoided || std::exchange(seen[block], true))
         continue;
      for (const BlockId next : successors(shader, block))
         pending.push_back(next);
   }
   return seen[goal];
}

TEST_F(Analysis, DominanceAgreesWithItsDefinition)
{
   std::mt19937 random(1);
   const Value condition = is_zero(lane);
   std::vector<ConstructId> open;
   for (int step = 0; step < 80 || !open.empty(); ++step) {
      const unsigned choice = step < 80 ? random() % 6 : 5;
      if (choice < 3 || open.empty()) {
         open.push_back(choice == 0   ? b.push_loop()
                        : choice == 1 ? b.push_scope()
                                      : b.push_if(condition));
         b.break_if(condition, open.back());
      } else if (choice == 3) {
         b.break_if(condition, open[random() % open.size()]);
      } else {
         b.pop(open.back());
         open.pop_back();
      }
   }

   const Dominance dominance(shader);
   const std::vector<BlockId> blocks = all_blocks(shader);
   for (const BlockId x : blocks) {
      for (const BlockId y : blocks) {
         ASSERT_EQ(dominance.dominates(x, y), !can_avoid(shader, x, y));
         BlockId common = x;
         while (!dominance.dominates(common, y))
            common = dominance.immediate_dominator(common);
         ASSERT_EQ(dominance.common_dominator(x, y), common);
      }
   }
}

} // namespace
} // namespace halfpipe::nir
