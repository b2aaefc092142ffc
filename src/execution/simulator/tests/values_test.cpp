// What instructions compute, on the values where a plausible guess would differ.

#include "execution/simulator/floats.h"
#include "execution/simulator/tests/machine.h"
#include "util/half.h"

#include <cmath>
#include <gtest/gtest.h>

namespace halfpipe::sim {
namespace {

constexpr std::nullopt_t undefined = std::nullopt;
using Word = std::optional<uint32_t>;

uint32_t bits(float value)
{
   return std::bit_cast<uint32_t>(value);
}

/// The text reads r1.x, r2.x and r3.x, or hr2.x, hr4.x and hr6.x, and writes r4.x or hr8.x.
struct Case {
   const char* text;
   std::initializer_list<Word> sources;
   Word result;
};

void check(std::initializer_list<Case> cases)
{
   for (const Case& c : cases) {
      std::string text;
      unsigned index = 0;
      for (const Word source : c.sources) {
         ++index;
         text += source ? fmt::format("mov.u32u32 r{}.x, {};", index, *source) : "";
      }
      Machine machine;
      ASSERT_EQ(machine.failure(text + "(rpt5)nop;" + c.text), "") << c.text;
      const bool half = std::string_view(c.text).find("hr8.x") != std::string_view::npos;
      EXPECT_EQ(machine.value(half ? 32 : 16, 3, half), c.result) << c.text;
   }
}

/// r4.x in the first fibers.
void check_fibers(const char* text, const std::vector<Word>& expected)
{
   Machine machine;
   ASSERT_EQ(machine.failure(text), "") << text;
   for (unsigned fiber = 0; fiber < expected.size(); ++fiber)
      EXPECT_EQ(machine.value(16, fiber), expected[fiber]) << text << " in fiber " << fiber;
}

TEST(Values, HalfRoundingAgreesWithTheReference)
{
   // Every half, and the floats around it and around each tie.
   for (uint32_t upper = 0; upper < 1 << 20; ++upper) {
      for (const uint32_t word : {upper << 12, (upper << 12) + 1, (upper << 12) - 1}) {
         const auto value = std::bit_cast<float>(word);
         ASSERT_EQ(F16::store(value), F16::flushed(to_half(value))) << word;
         ASSERT_EQ(narrow_float(word), F16::flushed(to_half(value, Rounding::TowardZero))) << word;
      }
   }
   for (uint32_t half = 0; half < 1 << 16; ++half)
      ASSERT_EQ(widen_float(half), F32::store(half_to_float(F16::flushed(half)))) << half;
}

TEST(Values, Floats)
{
   const uint32_t nan = 0x7fc00000;
   check({
      {"mul.f r4.x, r1.x, (0.5)", {0x80800000}, 0x80000000},
      {"mul.f r4.x, r1.x, (4.0)", {0x00400000}, 0},
      {"add.f r4.x, r1.x, (neg)r1.x", {0x7f800000}, nan},
      {"mad.f32 r4.x, r1.x, r1.x, (neg)r2.x", {0x3f800001, 0x3f800002}, 0},
      {"mad.f16 hr8.x, hr2.x, hr2.x, (neg)hr4.x", {0x5c01, 0x7bff}, 0x7c00},
      {"mad.f16 hr8.x, hr2.x, hr2.x, (neg)hr4.x", {0x4c01, 0x5c02}, 0},
      {"min.f r4.x, r1.x, r2.x", {nan, bits(2)}, bits(2)},
      {"max.f r4.x, r1.x, r2.x", {bits(2), nan}, bits(2)},
      {"min.f r4.x, r1.x, r2.x", {0, 0x80000000}, 0x80000000},
      {"max.f r4.x, r1.x, r2.x", {0x80000000, 0}, 0},
      {"floor.f r4.x, r1.x", {bits(-0.25f)}, bits(-1)},
      {"floor.f r4.x, r1.x", {bits(0.75f)}, 0},
      {"ceil.f r4.x, r1.x", {bits(-0.75f)}, 0x80000000},
      {"trunc.f r4.x, r1.x", {bits(-8388607.5f)}, bits(-8388607)},
      {"rndne.f r4.x, r1.x", {bits(2.5f)}, bits(2)},
      {"sign.f r4.x, r1.x", {nan}, 0},
      {"(sat)add.f r4.x, r1.x, (1.0)", {nan}, 0},
      {"cmps.f.ne r4.x, r1.x, r1.x", {nan}, 1},
      {"add.f r4.x, hr2.x, h(1.0)", {0x1000}, bits(1)},
      {"add.f hr8.x, r1.x, r1.x", {bits(60000)}, 0x7bff},
      {"rsq r4.x, r1.x", {bits(-1)}, nan},
      {"sin r4.x, (abs)r1.x", {bits(-1)}, bits(static_cast<float>(std::sin(1.0)))},
      {"hexp2 hr8.x, hr2.x", {0xcb80}, 0},
   });
}

TEST(Values, Conversions)
{
   check({
      {"cov.u32f32 r4.x, r1.x", {0xffffffff}, 0x4f7fffff},
      {"cov.u32f32 (even)r4.x, r1.x", {0xffffffff}, 0x4f800000},
      {"cov.s16f16 hr8.x, hr2.x", {0xf7fd}, 0xe801},
      {"cov.f32s32 r4.x, r1.x", {bits(3e9f)}, 0x7fffffff},
      {"cov.f32u16 hr8.x, r1.x", {bits(-3)}, 0},
      {"cov.f32f16 (even)hr8.x, r1.x", {bits(65520)}, 0x7c00},
      {"cov.u8s32 r4.x, hr2.x", {0x1280}, 0xffffff80},
      {"mov.f32f32 r4.x, r1.x", {1}, 1},
      {"mov.u16u16 hr8.x, hr2.y", {0x12345678}, 0x1234},
      {"mov.u16u16 hr8.x, hc1.y", {}, 5},
      {"mov.f16f16 hr8.x, hc1.y", {}, 0},
   });
}

TEST(Values, Integers)
{
   check({
      {"add.u (ei)r4.x, r1.x, r1.x", {0xffffffff}, 0xffffffff},
      {"add.s (ei)r4.x, r1.x, -2", {0x80000000}, 0xbfffffff},
      {"(sat)sub.s hr8.x, hr2.x, h(1)", {0x8000}, 0x8000},
      {"(sat)sub.u r4.x, r1.x, 2", {1}, 0},
      {"add.s r4.x, hr2.x, h(1)", {0x7fff}, 0xffff8000},
      {"ashr.b r4.x, hr2.x, h(17)", {0x8000}, 0xc000},
      {"mul.s24 r4.x, hr2.x, hr2.x", {0x8000}, 0x40000000},
      {"mad.s24 r4.x, r1.x, r2.x, r2.x", {0x12ffffff, 3}, 0},
      {"madsh.m16 r4.x, r1.x, r2.x, r3.x", {0x70002, 0x30005, 1}, 0x60001},
      {"and.b r4.x, r1.x, (neg)r2.x", {0xff, 0xf}, 0xf0},
      {"absneg.s r4.x, (absneg)r1.x", {5}, -5},
      {"clz.b r4.x, r1.x", {0}, -1},
      {"clz.s r4.x, r1.x", {0xfffffffe}, 31},
      {"shlg r4.x, 4, r1.x, r2.x", {3, 1}, 0x31},
      {"shrm r4.x, 4, r1.x, 15", {0xabc}, 0xb},
      {"shrm r4.x, 4, r1.x, 4095", {0xfffff}, 0xfff},
      {"sad.s32 r4.x, r1.x, r2.x, r3.x", {0x10000, 2, 3}, 0x10005},
      {"sad.s32 r4.x, r1.x, (neg)r2.x, r3.x", {1, 7, 3}, -3},
      {"sel.b32 r4.x, (neg)r1.x, r2.x, r3.x", {1, 1, 3}, 0x80000001},
      {"getbit.b r4.x, (neg)r1.x, 33", {1}, 1},
      {"mgen.b r4.x, r1.x, 4", {3}, 0x70},
      {"dp2acc.mixed.high r4.x, r1.x, r2.x, r3.x", {0xff020909, 0x03040909, 10}, 15},
      {"sel.b16 hr8.x, hr2.x, hr4.x, hr6.x", {7, 0x10000, 9}, 9},
      {"(rpt1)add.u r3.w, (r)r0.w, r2.x", {1, 2}, 3},
      {"gat.u32u32 r3.z, r0.x, r0.x, r2.x, r1.x", {1, 2}, 2},
      {"sct.u32u32 r5.x, r4.x, r5.y, r5.z, r0.w", {6}, 6},
   });
}

TEST(Values, UndefinednessGoesByHalves)
{
   check({
      {"add.u r4.x, r1.x, r2.x", {1, undefined}, undefined},
      {"sel.b32 r4.x, r1.x, r2.x, r3.x", {5, 1, undefined}, 5},
      {"sel.b32 r4.x, r1.x, r2.x, r3.x", {5, 0, undefined}, undefined},
      {"sel.b32 r4.x, r1.x, r2.x, r3.x", {5, undefined, 5}, undefined},
      {"and.b r4.x, r1.x, r2.x", {0, undefined}, 0},
      {"mov.u16u16 hr4.x, 7; (rpt5)nop; and.b r4.x, r2.x, r1.x", {0xffff}, 7},
      {"mov.u16u16 hr4.x, 7; (rpt5)nop; and.b r4.x, r2.x, r1.x", {0x1ffff}, undefined},
      {"mov.u16u16 hr4.x, 7; (rpt5)nop; shl.b r4.x, r2.x, 16", {}, 0x70000},
      {"mov.u16u16 hr4.x, 7; (rpt5)nop; shl.b r4.x, r2.x, 15", {}, undefined},
      {"mov.u16u16 hr4.y, 7; (rpt5)nop; shr.b r4.x, r2.x, 16", {}, 7},
      {"mov.u16u16 hr4.x, 7; (rpt5)nop; cov.u32u16 hr8.x, r2.x", {}, 7},
      {"mov.u16u16 hr4.x, 7; (rpt5)nop; stp.u32 p[r1.x], r2.x, 1; ldp.u16 r8.x, p[r1.x], 1;"
       "(sy)mov.u16u16 hr8.x, hr8.x",
       {0},
       7},
      {"mov.u16u16 hr4.x, 7; (rpt5)nop; stp.u32 p[r1.x], r2.x, 1; ldp.u32 r4.x, p[r1.x], 1",
       {0},
       undefined},
   });
}

TEST(Values, Memory)
{
   check({
      {"ldc.offset2.1.imm.base0 r4.x, r1.x, 1", {3}, 14},
      {"ldib.b.untyped.1d.u32.2.imm.base0 r3.w, r1.x, 0", {255}, 0},
      {"ldib.b.untyped.1d.u16.1.imm.base0 hr8.x, r1.x+2, 0", {8}, 5},
      {"mov.u32u32 r1.y, 0; (rpt5)nop; ldg.a.u32 r4.x, g[r1.x+r2.x<<3+1<<2], 1", {4096, 5}, 11},
      {"stl.u32 l[r1.x], r1.x, 1; stl.u8 l[r1.x], r4.x, 1; ldl.u32 r4.x, l[r1.x], 1",
       {0, 0x1234},
       0x34},
      {"mov.u32u32 r1.y, 0; (rpt5)nop; shps #B; getone #B; ldg.k.u32 c[8], g[r1.x+16], 2;"
       "(sy)(ss)shpe; B: (jp)mov.u32u32 r4.x, c3.y",
       {4096},
       9},
      {"resinfo.b.untyped.1d.u32.1.imm.base0 r4.x, 0; (ss)nop", {}, 512},
      {"mov.u32u32 r1.y, 0; (rpt5)nop; ldg.a.u16 hr8.x, g[r1.x+r2.x<<3<<2], 1", {4096, 5}, 5},
      {"shps #B; getone #B; stc.u16 c[8], hr2.x, 2; (sy)(ss)shpe; B: (jp)mov.u32u32 r4.x, c2.x",
       {0x12345678},
       0x12345678},
      // Lowest fiber first: fiber 3 sees what three others added to word 2.
      {"mov.u32u32 r4.y, 10; (rpt5)nop; atomic.b.add.untyped.1d.u32.1.imm.base0 r4.x, r1.x, 0",
       {2},
       32},
      {"shps #B; getone #B; stc.u32 c[8], r0.x, 1; (sy)(ss)shpe; B: (jp)add.u r4.x, c2.x, 9",
       {},
       9},
   });
}

TEST(Values, TheSizeOfAnImageHasAsManyResultsAsDimensions)
{
   Machine machine;
   machine.image().type = device::ViewType::Array1D;
   machine.image().layers = 5;
   machine.run("resinfo.b.untyped.2d.u32.1.imm.base0 r4.x, 2; (ss)nop");
   EXPECT_EQ(machine.value(16), 2);
   EXPECT_EQ(machine.value(17), 5);
   EXPECT_EQ(machine.value(18), undefined);
}

TEST(Values, ARepeatedVaryingFetchStepsItsSlotOnlyWithR)
{
   Machine machine(Stage::Fragment);
   machine.run("(rpt1)bary.f r4.x, (r)0, r0.z; (rpt1)bary.f r5.x, 0, r0.z");
   EXPECT_EQ(machine.value(16), bits(1));
   EXPECT_EQ(machine.value(17), 70);
   EXPECT_EQ(machine.value(21), bits(1));
}

TEST(Values, AMinimumLevelHoldsAfterTheSamplersBias)
{
   const auto sample = [](float bias, float least) {
      Machine machine;
      machine.sampler().lod_bias = bias;
      machine.run(fmt::format("(rpt2)mov.u32u32 r1.x, 0; mov.u32u32 r1.w, {}; (rpt5)nop;"
                              "saml.base0.clp (f32)(x)r4.x, r1.x, r1.z, s#3, t#2",
                              bits(least)));
      return machine.value(16);
   };
   EXPECT_EQ(sample(0, 0), bits(10));
   EXPECT_EQ(sample(0, 1), bits(14));
   EXPECT_EQ(sample(-4, 1), bits(14));
   EXPECT_EQ(sample(0.375, 0.375), bits(10));
}

TEST(Values, Textures)
{
   check({
      {"mov.u32u32 r1.y, 1; (rpt5)nop; isam.base0 (f32)(x)r4.x, r1.x, s#0, t#2", {0}, bits(12)},
      {"mov.u32u32 r1.y, 0; (rpt5)nop; saml.base0 (f16)(x)hr8.x, r1.x, r2.x, s#3, t#2",
       {0, bits(1)},
       0x4b00},
      {"saml.base0 (f32)(x)r4.x, r1.x, r2.x, s#3, t#2", {0, 0}, undefined},
      {"sam.base0 (u8_32)(x)r4.x, r1.x, s#3, t#2", {}, 0},
      {"getinfo.base0 (s32)(z)r3.z, t#2", {}, 2},
   });
}

TEST(Values, DivergenceAndSharedRegisters)
{
   // Each fiber goes round as often as its number, and at least once.
   check_fibers("mov.u32u32 r4.x, 0; (rpt2)nop; L: (nop3) add.u r4.x, r4.x, 1;"
                "cmps.u.lt p0.x, r4.x, r0.x; (rpt5)nop; br p0.x, #L; (jp)end",
                {1, 1, 2, 3, 4});
   check_fibers("cmps.u.lt p0.x, r0.x, 2; (rpt5)nop; predf; mov.u32u32 r48.x, r0.x; prede;"
                "(ss)mov.u32u32 r4.x, r48.x",
                {2, 2, 2, 2});
   check_fibers("cmps.u.ne p0.x, r0.x, 1; (rpt5)nop; predt; movmsk.w64 r48.x;"
                "(ss)mov.u32u32 r4.x, r48.x; prede",
                {0xfffd, undefined, 0xfffd});
   check_fibers("mov.u32u32 r4.x, 9; (rpt5)nop; brcst.active.w4 (u32)(x)r4.x, r0.x",
                {9, 9, 1, 1, 9, 9, 5, 5});
   check_fibers("cov.u32s16 ha0.x, r0.x; (rpt5)nop; mov.u32u32 r4.x, c<a0.x + 6>",
                {6, 7, undefined});
}

TEST(Values, ShufflesAndBroadcasts)
{
   check_fibers("shfl.xor.u32 r4.x, r0.x, 3", {3, 2, 1, 0});
   check_fibers("shfl.up.u32 r4.x, r0.x, 2", {undefined, undefined, 0, 1});
   check_fibers("shfl.down.u32 r4.x, r0.x, 14", {14, 15, undefined});
   check_fibers("shfl.rup.u32 r4.x, r0.x, 63", {1, 2});
   check_fibers("shfl.rdown.u32 r4.x, r0.x, 63", {undefined, 0, 1});
   check_fibers("movs.u16u32 r48.x, hr0.x, 9; (ss)mov.u32u32 r4.x, r48.x", {9, 9});
   check_fibers("movs.u32u32 r48.x, r0.x, 16; (ss)mov.u32u32 r4.x, r48.x", {undefined});
}

TEST(Values, EqStopsTheHelpersOfOtherArmsToo)
{
   Machine machine(Stage::Fragment);
   machine.covered = 0b10001;
   machine.run("cmps.u.lt p0.x, r0.x, 4; (rpt5)nop; br p0.x, #2; (eq)nop; (jp)mov.u32u32 r4.x, 1");
   EXPECT_EQ(machine.value(16, 0), 1);
   EXPECT_EQ(machine.value(16, 1), undefined);
}

TEST(Values, Helpers)
{
   const char* slope = "bary.f r1.x, 0, r0.z; (rpt5)nop; dsy (f32)(x)r4.x, r1.x";
   const char* fine = "bary.f r1.x, 0, r0.z; (rpt5)nop; dsypp.1 (x)r4.x, r1.x";
   const auto run = [](const char* text, Program::Helpers helpers) {
      Machine machine(Stage::Fragment);
      machine.covered = 0b0010;
      machine.program.helpers = helpers;
      machine.run(text);
      return machine.value(16, 1);
   };
   EXPECT_EQ(run(slope, Program::Helpers::None), undefined);
   EXPECT_EQ(run(slope, Program::Helpers::Coarse), bits(2));
   EXPECT_EQ(run(fine, Program::Helpers::Coarse), undefined);
   EXPECT_EQ(run(fine, Program::Helpers::All), bits(2));

   // A killed fiber keeps running until (eq), but stores nothing.
   Machine machine(Stage::Fragment);
   machine.run("cmps.u.eq p0.x, r0.x, 1; (rpt5)nop; kill p0.x; mov.u32u32 r4.x, 99; (rpt5)nop;"
               "stib.b.untyped.1d.u32.1.imm.base0 r4.x, r0.x, 0; (eq)nop; flat.b r4.y, 1, 1");
   EXPECT_TRUE(machine.wave->killed == 0b10);
   EXPECT_EQ(machine.value(16, 1), 99);
   EXPECT_EQ(machine.value(17, 0), 70);
   EXPECT_EQ(machine.value(17, 1), undefined);
   EXPECT_EQ(machine.words.memory().load(0, 8), 0x1'00000063);
}

TEST(Values, CountsWorkButNotNops)
{
   Machine machine;
   machine.run("(rpt2)mov.u32u32 r1.x, 0; (rpt5)nop");
   EXPECT_EQ(machine.resources.counts.instructions, 4);
   EXPECT_EQ(machine.resources.counts.fiber_instructions, 4 * 16);
}

} // namespace
} // namespace halfpipe::sim
