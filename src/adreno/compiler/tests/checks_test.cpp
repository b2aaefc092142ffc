// Steps of the backend on input made by hand: the checkers with a fault put in, and rare corners.

#include "adreno/compiler/assembly.h"
#include "adreno/compiler/assign.h"
#include "adreno/compiler/passes.h"
#include "adreno/isa/decode.h"
#include "util/error.h"

#include <gtest/gtest.h>

namespace halfpipe::adreno {
namespace {

/// whole = 1; half = 2; copy = whole; the outputs are (copy, whole) and half.
class Checks : public testing::Test {
protected:
   Checks()
   {
      const BlockId block = f.blocks.add({});
      for (const Value value : {whole, half}) {
         Draft draft = move_draft(value, f.is_half(value));
         draft.code.src[0] = Operand::immediate(1);
         f[block].instrs.push_back(f.add(draft, block));
      }
      f[block].instrs.push_back(f.add_move(copy, whole, block));
      f.outputs = {{.values = {copy, whole}}, {.values = {half}}};
   }

   void allocate()
   {
      coalesce(f, Liveness(f), isa::gpu_info(Gpu::A660));
      ASSERT_EQ(assign_registers(f, Liveness(f), {.budget = 1}), 1U);
      ASSERT_NO_THROW(check_allocation(f));
   }

   Function f;
   Value whole = f.add_value(RegClass::Full);
   Value half = f.add_value(RegClass::Half);
   Value copy = f.add_value(RegClass::Full);
};

TEST_F(Checks, UseBeforeDefinition)
{
   ASSERT_NO_THROW(validate(f));
   std::vector<InstrId>& instrs = f[f.first_block()].instrs;
   std::swap(instrs.front(), instrs.back());
   EXPECT_THROW(validate(f), Error);
}

TEST_F(Checks, HalfOnTopOfAFullValue)
{
   allocate();
   f[half].reg = 2 * f[whole].reg + 1;
   EXPECT_THROW(check_allocation(f), Error);
}

TEST_F(Checks, VectorOutOfOrder)
{
   allocate();
   std::swap(f[whole].reg, f[copy].reg);
   EXPECT_THROW(check_allocation(f), Error);
}

TEST_F(Checks, ReservedRegistersAreLeftAlone)
{
   coalesce(f, Liveness(f), isa::gpu_info(Gpu::A660));
   AssignOptions options{.budget = 1};
   options.reserved.add(1, RegClass::Full);
   ASSERT_TRUE(assign_registers(f, Liveness(f), options));
   EXPECT_EQ(f[copy].reg, 2);
   options.reserved.add(3, RegClass::Full);
   EXPECT_FALSE(assign_registers(f, Liveness(f), options));
}

/// Three mads into r2.x onward, with addends from `first_addend` onward.
int repeats_of_mads(int first_addend)
{
   Assembly assembly;
   for (int i = 0; i < 3; ++i) {
      assembly.lines.push_back(
         {{.opcode = Opcode::mad_f32,
           .dst = Operand::reg(8 + i),
           .src = {Operand::reg(0), Operand::reg(1), Operand::reg(first_addend + i)}}});
   }
   assembly.lines.push_back({{.opcode = Opcode::end}});
   Program program;
   assemble(assembly, Gpu::A660, program);
   return isa::decode(program.code[0])->repeat;
}

TEST(Assemble, RepetitionNeverReadsAnEarlierOne)
{
   EXPECT_EQ(repeats_of_mads(4), 2);
   EXPECT_EQ(repeats_of_mads(6), 1);
}

} // namespace
} // namespace halfpipe::adreno
