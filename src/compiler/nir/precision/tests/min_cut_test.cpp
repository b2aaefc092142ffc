#include "compiler/nir/precision/min_cut.h"

#include <gtest/gtest.h>
#include <random>

namespace halfpipe::nir {
namespace {

struct Charge {
   unsigned from;
   unsigned to;
   MinCut::Cost cost; ///< 0 for a requirement.
};

/// Bit `i` of `narrow` labels node `i`.
MinCut::Cost cost_of(const std::vector<Charge>& charges, uint32_t narrow)
{
   MinCut::Cost total = 0;
   for (const Charge& charge : charges) {
      if ((narrow >> charge.from & 1) && !(narrow >> charge.to & 1))
         total += charge.cost ? charge.cost : 1'000'000;
   }
   return total;
}

TEST(MinCut, MatchesExhaustiveSearch)
{
   constexpr unsigned nodes = 10;
   std::mt19937 random(1);
   for (unsigned round = 0; round < 500; ++round) {
      MinCut cut;
      for (unsigned i = 2; i < nodes; ++i)
         cut.add_node();
      std::vector<Charge> charges(5 + round % 40);
      for (Charge& charge : charges) {
         charge = {unsigned(random() % nodes), unsigned(random() % nodes), int(random() % 8)};
         const MinCut::Node from(charge.from), to(charge.to);
         charge.cost += from == MinCut::narrow;
         charge.cost ? cut.charge(from, to, charge.cost) : cut.require(from, to);
      }
      cut.solve();

      uint32_t found = 0;
      for (unsigned i = 0; i < nodes; ++i)
         found |= uint32_t{cut.is_narrow(MinCut::Node(i))} << i;
      constexpr uint32_t fixed = 1 << MinCut::narrow.index;
      ASSERT_EQ(found & 3, fixed);
      for (uint32_t other = fixed; other < 1 << nodes; other += 4)
         ASSERT_LE(cost_of(charges, found), cost_of(charges, other)) << "round " << round;
   }
}

TEST(MinCut, ChargesOnceForManyReaders)
{
   MinCut cut;
   const MinCut::Node readers[] = {cut.add_node(), cut.add_node(), cut.add_node()};
   for (const MinCut::Node reader : readers)
      cut.charge(MinCut::narrow, reader, 2);
   cut.charge(cut.any_of(readers), MinCut::wide, 5);
   const MinCut::Node maker = cut.add_node();
   cut.charge(MinCut::narrow, maker, 1);
   cut.require(maker, cut.all_of(readers));
   cut.solve();
   for (const MinCut::Node reader : readers)
      EXPECT_TRUE(cut.is_narrow(reader));
   EXPECT_TRUE(cut.is_narrow(maker));
}

} // namespace
} // namespace halfpipe::nir
