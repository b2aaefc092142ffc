// What the 7xx does differently: its checks, and then its values.

#include "execution/simulator/tests/pairs.h"

namespace halfpipe::sim {
namespace {

// Samples the image at the coordinates in r40.x and r40.y.
#define FETCH "isam.base0 (f32)(x)r4.x, r40.x, s#0, t#2;"
#define GROUP "alias.tex.b32.1 r40.x, (0x0); alias.tex.b32.0 r40.y, (0x0);"
#define ONE_ALIAS "alias.tex.b32.0 r0.y, (0x0); isam.base0 (f32)(x)r4.x, r0.x, s#0, t#2;"

constexpr std::nullopt_t undefined = std::nullopt;
using Word = std::optional<uint32_t>;

void check_on(Gpu gpu, std::initializer_list<Pair> pairs, Stage stage = Stage::Compute)
{
   check(pairs, stage, gpu);
}

void declare_early(Program& program)
{
   program.early_preamble = true;
}

/// r4.x and those after it, in fiber 3.
void check_values(Gpu gpu, const char* text, const std::vector<Word>& expected)
{
   Machine machine(Stage::Compute, gpu);
   ASSERT_EQ(machine.failure(text), "") << text;
   for (unsigned i = 0; i < expected.size(); ++i)
      EXPECT_EQ(machine.value(16 + i, 3), expected[i]) << text << " in component " << i;
}

TEST(Checks7xx, DelaysAreOneSlotShorter)
{
   const char* early = "1 delay slot too early";
   check_on(
      Gpu::A740,
      {
         {"{(nop2)|(nop1)} add.u r1.x, r0.x, 1; add.u r1.y, r1.x, 1", early},
         {"mov.u32u32 r1.x, 1; {(rpt4)|(rpt3)}nop; add.u hr4.x, hr2.y, h(1)", early},
         {"mov.u32u32 r1.x, 1; {nop;} mad.f32 r1.y, r0.x, r0.x, r1.x", early},
         {"mov.u32u32 r1.x, 1; {nop;} sel.b32 r1.y, r0.x, r0.x, r1.x", early},
         {"mov.u32u32 r1.x, 1; {(rpt3)|(rpt2)}nop; sel.b16 hr4.x, hr0.x, hr0.x, hr2.x", early},
         {"mov.u32u32 r1.x, 1; {(rpt4)|(rpt3)}nop; rcp r1.y, r1.x", early},
         {"cmps.u.lt p0.x, r0.x, 4; {(rpt4)|(rpt3)}nop; br p0.x, #1", early},
      });
}

TEST(Checks7xx, ScalarPredicatesAndCcinv)
{
   check_on(
      Gpu::A740,
      {
         {"cmps.u.lt up0.x, c0.x, c0.y; {(ss)|(rpt5)nop;}br p0.x, #1", "reads p0.x without (ss)"},
         {"cmps.u.lt up0.x, c0.x, 1; {(ss)}cmps.u.lt up0.x, c0.y, 1",
          "overwrites p0.x without (ss)"},
         {"mov.u32u32 r48.x, 1; cmps.u.lt {up0.x|p0.x}, r48.x, 1", "reads r48.x without (ss)"},
         {"cmps.u.lt up0.x, {c0.x|r0.x}, 1", "no per-fiber source"},
         {"{or.b|add.u} up0.x, c0.x, 1", "only cmps and the bit operations"},
         {"ccinv; (sy){(ss)}end", "without (ss)"},
      });
}

TEST(Checks7xx, LastUses)
{
   check_on(Gpu::A740, {
                          {"mov.u32u32 r2.x, {r0.x|(last)r0.x};" LOAD, "r0.x, which is undefined"},
                          {"mov.u32u32 r2.x, (last){r0.x|r48.x}", "(last) goes only on"},
                       });
}

TEST(Checks7xx, Promises)
{
   check_on(Gpu::A740, {
                          {"(eolm)nop; {" LOAD "|ldl.u32 r1.x, l[r0.x], 1}", "after (eolm)"},
                          {"{(eolm)|(eogm)}nop;" LOAD, "follows (eogm)"},
                          {SPLIT "br p0.x, #2; {nop; (jp)(eogm)nop|(eogm)nop; (jp)nop}",
                           "outside all control flow"},
                          {"L: {nop|(eolm)nop}; cmps.u.lt p0.x, r0.x, 0; (rpt4)nop; br p0.x, #L",
                           "outside all control"},
                          {"{(eolm)nop;|(eolm)}end", "belong on a nop"},
                       });
}

TEST(Checks7xx, AliasGroups)
{
   check_on(
      Gpu::A740,
      {
         {"alias.tex.b32.{1|0} r40.x, (0x0); alias.tex.b32.0 r40.y, (0x0);" FETCH,
          "as many aliases"},
         {"alias.tex.b32.{1|2} r40.x, (0x0); alias.tex.b32.0 r40.y, (0x0);" FETCH,
          "as many aliases"},
         {"alias.tex.b32.1 r40.x, (0x0); alias.tex.b32.{0|1} r40.y, (0x0);" FETCH,
          "only the first"},
         {"alias.tex.b32.1 r40.x, (0x0); alias.tex.b32.0 {r40.y|r40.x}, (0x0);" FETCH,
          "one name twice"},
         {"alias.tex.b32.1 r40.x, (0x0); alias.tex.b32.0 {r40.y|r40.z}, (0x0);" FETCH,
          "r40.y lies outside"},
         {"alias.tex.b32.0 {r1.x|r48.x}, (0x0); dsx (f32)(x)r2.x, r1.x", "the name of an alias"},
         {"alias.tex.b32.0 r1.x, {r0.x|r48.x}; dsx (f32)(x)r2.x, r1.x", "cannot be a shared"},
         {"alias.tex.b16.0 hr2.x, {hr0.x|hc0.x}; dsx (f16)(x)hr4.x, hr2.x", "half constant"},
         {GROUP "{|nop;}" FETCH, "an instruction that can use it"},
         {"alias.tex.b32.0 r1.x, r0.x; isam.v.base0 (u32)(x)r2.x, r1.x{|+1}, s#0, t#0",
          "can use it"},
         {"alias.tex.b32.0 r1.x, r0.x; {dsx|quad_shuffle.vert} (f32)(x)r2.x, r1.x", "can use it"},
         {"jump {#1|#2};" GROUP FETCH, "a branch lands inside"},
         {GROUP FETCH "(sy)nop; {" GROUP "}" FETCH, "r40.x lies outside"},
      });
}

TEST(Checks7xx, TheUserOfAnAliasHasItsHazards)
{
   check_on(
      Gpu::A740,
      {
         {"mov.u32u32 r1.x, 0; {(rpt4)|(rpt3)}nop; alias.tex.b32.0 r2.x, r1.x; dsx (f32)(x)r3.x, "
          "r2.x",
          "reads r1.x 1 delay slot too early"},
         {LOAD "alias.tex.b32.0 r2.x, r1.x; {(sy)}dsx (f32)(x)r3.x, r2.x",
          "reads r1.x without (sy)"},
         {LOAD "{alias.tex.b32.0 r1.x, r0.x;} dsx (f32)(x)r3.x, r1.x", "reads r1.x without (sy)"},
         {"alias.tex.b32.0 r2.x, r0.x; dsx (f32)(x)r3.x, r2.x; mov.u32u32 {r2.x|r0.x}, 0",
          "may read it"},
         {"stib.b.untyped.1d.u32.1.imm.base0 r0.x, r0.x+64, 0; mov.u32u32 r2.x, 0; (rpt4)nop;"
          "ldib.b.untyped.1d.u32.1.imm.base0 r1.x, r2.x, 0; alias.tex.b32.0 r3.x, {r2.x|r1.x};"
          "(sy)isam.v.s2en.uniform.base0 (u32)(x)r4.x, r0.x, r3.x",
          "from writable memory"},
      });
}

TEST(Checks7xx, ColorAliases)
{
   const auto declare = [](Program& program) {
      program.outputs = {{Output::Kind::Color, 0, {isa::reg::discard}, 0b0001}};
      program.aliased_colors = 0b0001;
   };
   check(
      {
         {PREAMBLE("alias.rt.b32.0 {rt0.x|rt0.y}, (0x1)"), "not declared as aliased"},
         {PREAMBLE("alias.rt.b32.0 rt0.x, {c0.x|r0.x}"), "only a constant or an immediate"},
         {PREAMBLE("alias.rt.b32.{0|1} rt0.x, (0x1)"), "forms no group"},
         {PREAMBLE("alias.rt.{b32.0 rt0.x, |b16.0 rt0.x, h}(0x1)"), "width of its output"},
         {PREAMBLE("stsc.u32 c[8], 0, 4; {(ss)}alias.rt.b32.0 rt0.x, c2.x"), "c2.x without (ss)"},
         {PREAMBLE("nop") "{nop|alias.rt.b32.0 rt0.x, (0x1)}", "only in a preamble"},
         {PREAMBLE("alias.rt.b32.0 rt0.x, (0x1); {nop;}" ONE_ALIAS), "erratum 2"},
      },
      Stage::Fragment, Gpu::A750, declare);

   for (const auto& [stage, gpu, complaint] :
        {std::tuple(Stage::Fragment, Gpu::A740, "the a740 has no alias.rt"),
         std::tuple(Stage::Vertex, Gpu::A750, "only a fragment program")}) {
      Machine machine(stage, gpu);
      declare(machine.program);
      expect_complaint(machine.failure("end"), complaint);
   }
}

TEST(Checks7xx, EarlyPreambles)
{
   check(
      {
         {PREAMBLE("mov.u32u32 {r48.x|r1.x}, 0"), "an early preamble has no r1.x"},
         {"{nop|mov.u32u32 r1.x, 0};" PREAMBLE("nop"), "an early preamble has no r1.x"},
         {PREAMBLE("{mova1 a1.x|mova a0.x}, (r)0"), "an early preamble has no a0.x"},
         {PREAMBLE("cmps.u.lt {up0.x|p0.x}, c0.x, 1; (ss)br p0.x, #1"), "has no p0.x"},
         {PREAMBLE("mova1 a1.x, {(r)}16"), "(r) on its source"},
         {PREAMBLE("mova1 a1.x, (r)16; {(ss)|(rpt5)}nop; ldc.1.k.imm.base0 c[a1.x], 0, 1"),
          "reads a1.x without (ss)"},
         {PREAMBLE("mov.u32u32 r48.x, 4096; mov.u32u32 r48.y, 0; (ss)nop;"
                   "{stc.u32 c[8], r48.x|ldg.k.u32 c[8], g[r48.x]}, 1"),
          "not allowed in an early preamble"},
         {PREAMBLE("jump {#1|#B}"), "between an early preamble and the body"},
         {"{" PREAMBLE("nop") "} nop", "there is no preamble"},
         // Its shared registers do not reach the body.
         {PREAMBLE("mov.u32u32 r48.x, 0") "mov.u32u32 r48.y, 0; cmps.u.lt up0.x, {r48.y|r48.x}, 1; "
                                          "(ss)br p0.x, #1",
          "undefined"},
      },
      Stage::Compute, Gpu::A750, declare_early);

   Machine a660;
   declare_early(a660.program);
   expect_complaint(a660.failure(PREAMBLE("nop")), "the a660 has no early preamble");
}

TEST(Checks7xx, PushConstantsAndDescriptors)
{
   check_on(
      Gpu::A750,
      {
         {"{nop|stsc.u32 c[8], 0, 4}", "only in a preamble"},
         {PREAMBLE("stsc.u32 c[8], {4|2}, 4"), "multiples of 4"},
         {PREAMBLE("stsc.u32 c[8], 0, {4|1}"), "multiples of 4"},
         {PREAMBLE("stsc.u32 c[8], {60|64}, 4"), "only 64 words"},
         {PREAMBLE("stsc.{u32|u16} c[8], 0, 4"), "32-bit words"},
         {PREAMBLE("stsc.u32 c[{28|32}], 0, 4"), "past the declared const length"},
         {"mov.u32u32 r1.x, 0; mov.u32u32 r1.y, {c0.x|c504.x}", "past the declared const length"},
         {"resinfo.b.untyped.1d.u32.1.imm.base0 r63.x, {5|6}", "outside its table"},
         {"sam.base0 (f32)(xyzw)r63.x, r48.x, s#{3|6}, t#2", "outside its table"},
         {"mova1 a1.x, 0; (rpt4)nop; sam.base0 (f32)(x)r63.x, r48.x, t#2, a1.x;"
          "{(ss)|(sy)}mova1 a1.x, 8",
          "may read it"},
         {"{mova1 a1.x, 0; (rpt4)nop;} getinfo.base0 (s32)(z)r3.z, t#2, a1.x",
          "an index from a1.x"},
      });
   check({{"ldc.offset0.1.imm.base{0|5} r1.x, 0, 1", "no descriptor table 5"}});
}

TEST(Checks7xx, BytesAndWideAtomics)
{
#define BYTE_STORE "stib.b.typed.1d.u16.4.imm.base0 "
#define ZEROS "(rpt3)mov.u32u32 r1.x, 0; (rpt3)mov.u32u32 r2.x, 0; (rpt4)nop;"
   check_on(
      Gpu::A740,
      {
         {"mov.u16u16 hr2.x, {255|256}; (rpt4)nop;" BYTE_STORE "hr2.x, r0.x, 4", "erratum 4"},
         // The same instruction reads four registers if its descriptor is an image's.
         {"mov.u16u16 hr2.y, 0;" BYTE_STORE "hr2.x, r0.x, {4|2}", "reads hr2.y 5 delay slots"},
         {"ldib.b.typed.1d.u16.1.imm.base0 hr2.x, r0.x+1, {4|2}", "no immediate offset"},
         {"ldib.b.typed.1d.u16.1.imm.base0 hr2.x, r0.x, {4|0}", "holds a storage buffer,"},
         {ZEROS "atomic.b.{xchg|add}.untyped.1d.u64.1.imm.base0 r1.x, r2.w, 0",
          "only xchg and cmpxchg"},
         {ZEROS "atomic.b.cmpxchg.untyped.1d.u64.1.imm.base0 r1.x, r2.w, 0;"
                "mov.u32u32 r3.x, {r2.z|r2.y}",
          "reads r2.y without (sy)"},
         {"mov.u32u32 r2.w, {4|2}; (rpt4)nop; atomic.b.xchg.untyped.1d.u64.1.imm.base0 r1.x, r2.w, "
          "0",
          "not aligned"},
         {"{nop|ldg.a.u32 r1.x, g[c2.x+r0.x+0], 1}", "c2.x, which is undefined"},
         {"{nop|ldg.a.u32 r1.x, g[c7.w+r0.x+0], 1}", "past the declared const length"},
      });
}

TEST(Checks7xx, Errata)
{
#define NOPS_13 "nop;nop;nop;nop;nop;nop;nop;nop;nop;nop;nop;nop;nop;"
   check_on(Gpu::A740,
            {
               {NOPS_13 "{|nop;}" GROUP FETCH, "erratum 1"},
               {SPLIT "predt; {prede; (rpt6)nop;" GROUP FETCH "|" GROUP FETCH "prede; (rpt6)nop}",
                "erratum 3"},
               {"mova a0.x, 0; (rpt4)nop; {(ul)}mov.u32u32 r1.x, c<a0.x>;" GROUP FETCH
                "(ul)mov.u32u32 r1.y, 0",
                "erratum 3"},
               {PREAMBLE("stsc.u32 c[8], 0, 4; (ss)nop; {stsc.u32 c[8], 0, 1|nop}"), "erratum 7"},
               {PREAMBLE("stsc.u32 c[8], 0, 4; {(ss)}nop; stsc.u32 c[8], 0, 4"), "erratum 7"},
               {PREAMBLE("stsc.u32 c[8], 0, 4; (ss)nop; stsc.u32 c[{8|12}], 0, 4"), "erratum 7"},
               {"(sat)dp4acc.{mixed|unsigned}.low r1.x, r0.x, r0.x, r0.x", "erratum 6"},
               {"dp4acc.mixed.{low|high} r1.x, r0.x, r0.x, r0.x", "the a740 has no"},
            });
   check_on(Gpu::A740, {{"{bary.f (ei)r1.x, 0, r0.z|flat.b (ei)r1.x, 1, 1}", "erratum 4"}},
            Stage::Fragment);
   check_on(Gpu::A730,
            {
               {"{(sy)(ss)(jp)lock; unlock;} end", "erratum 6"},
               {"jump {#1|#3}; (sy)(ss)(jp)lock; unlock; end", "erratum 6"},
               {"{nop|atomic.g.xchg.untyped.1d.u64.1.g r1.x, r2.x, r3.x}; (sy)(ss)(jp)lock; unlock",
                "the a730 has no 64-bit atomics"},
            });
   check_on(Gpu::A750, {{"mov.u32u32 r1.x, c0.x; {mov.u32u32 r1.y, 0|nop}", "erratum 8"}});

   Machine few_constants(Stage::Fragment, Gpu::A740);
   few_constants.program.const_length = 0;
   expect_complaint(few_constants.failure("end"), "erratum 9");
}

TEST(Checks7xx, APrefetchTakesItsIndexFromTheFirstFiber)
{
   const auto failure = [](Program::Helpers helpers) {
      Machine machine(Stage::Fragment, Gpu::A740);
      machine.covered = 0b0010;
      machine.program.helpers = helpers;
      return machine.failure(PREAMBLE("(rpt1)mov.u32u32 r1.x, 2; (rpt4)nop;"
                                      "sam.s2en.uniform.base0 (f32)(x)r63.x, r48.x, r1.x"));
   };
   EXPECT_EQ(failure(Program::Helpers::All), "");
   expect_complaint(failure(Program::Helpers::None), "undefined in fiber 0");
}

TEST(Checks7xx, ConstantsAndSharedMemoryLieInOneStore)
{
   const auto launch = [](uint32_t const_length, uint32_t shared_bytes) {
      Machine machine(Stage::Compute, Gpu::A750);
      machine.program.const_length = const_length;
      machine.program.shared_bytes = shared_bytes;
      Workgroup(machine.load("end"), machine.resources, {1, 1, 1}).run({});
   };
   EXPECT_NO_THROW(launch(512, 24576));
   EXPECT_NO_THROW(launch(256, 32768));
   EXPECT_THROW(launch(260, 24577), Fault);
}

TEST(Values7xx, AnAliasWritesNothingAndItsValueIsARealRegister)
{
   // The fetch is at (1, 0): r4.y stands for the real r4.x, and not for its alias.
   check_values(Gpu::A740,
                "mov.u32u32 r4.x, 0; mov.u32u32 r4.y, 7; (rpt4)nop; alias.tex.b32.1 r4.x, c0.y;"
                "alias.tex.b32.0 r4.y, r4.x; isam.base0 (f32)(x)r4.z, r4.x, s#0, t#2",
                {0, 7, std::bit_cast<uint32_t>(11.0f)});
}

TEST(Values7xx, LastGivesUpOnlyWhatIsNotWritten)
{
   check_values(Gpu::A740, "(rpt2)mov.u32u32 r4.x, 5; (rpt1)add.u r3.w, (last)(r)r4.x, 1",
                {6, undefined, 5});
   check_values(Gpu::A740,
                "mov.u32u32 r4.x, 5; mova a0.x, 0; (rpt4)nop; mov.u32u32 r<a0.x + 16>, (last)r4.x",
                {5});
}

TEST(Values7xx, Memory)
{
#define ADDRESS "mov.u32u32 r1.x, 4096; mov.u32u32 r1.y, 0; mov.u32u32 r2.x, 6; (rpt4)nop;"
   check_values(Gpu::A750, ADDRESS "ldg.a.u32 r4.x, g[r1.x+r2.x+2], 2", {2, 3});
   check_values(Gpu::A750,
                PREAMBLE(ADDRESS "stc.u32 c[8], r1.x, 2") "mov.u32u32 r2.x, 6; (rpt4)nop;"
                                                          "ldg.a.u32 r4.x, g[c2.x+r2.x+6], 1",
                {3});
   check_values(Gpu::A750,
                PREAMBLE("stsc.u32 c[8], 12, 4") "mov.u32u32 r4.x, c2.y; mov.u32u32 r4.y, 0", {13});
   // Words 0 and 1 hold 0 and 1. The first fiber swaps in 8 and 9, and the others find those.
   check_values(
      Gpu::A750,
      "mov.u32u32 r2.y, 9; mov.u32u32 r2.z, 0; mov.u32u32 r2.w, 1;" ADDRESS
      "mov.u32u32 r2.x, 8; (rpt4)nop; atomic.g.cmpxchg.untyped.1d.u64.1.g r4.x, r1.x, r2.x",
      {8, 9});
}

TEST(Values7xx, DotProductsHaveTwoSigns)
{
   check_values(Gpu::A750,
                "mov.u32u32 r1.x, 0xff; mov.u32u32 r1.y, 0xfffffff0; (rpt1)nop;"
                "dp4acc.mixed.high r4.x, r1.x, r1.x, r0.x; dp4acc.mixed.low r4.y, r1.x, r1.x, r0.x;"
                "(sat)dp4acc.unsigned.low r4.z, r1.x, r1.x, r1.y",
                {4, -252, 0xffffffff});
}

/// The x + 16 * y + 256 * z of the invocation in each fiber of the first wave.
std::vector<uint32_t> tiled_order(const device::Uvec3& size, Gpu gpu = Gpu::A740)
{
   Machine machine(Stage::Compute, gpu);
   machine.program.tiled_workgroup = true;
   machine.program.preloads = {{Preload::Kind::LocalId, {0}}};
   const Executable& executable =
      machine.load("getfiberid.u32 r1.x; (nop2) shlg r0.x, 4, r0.y, r0.x; shlg r0.x, 8, r0.z, r0.x;"
                   "(ss)(rpt5)nop; stib.b.untyped.1d.u32.1.imm.base0 r0.x, r1.x, 0");
   Workgroup(executable, machine.resources, size).run({});
   std::vector<uint32_t> order(size_t{size[0]} * size[1] * size[2]);
   for (size_t fiber = 0; fiber < order.size(); ++fiber)
      order[fiber] = machine.words.memory().load(4 * fiber, 4);
   return order;
}

TEST(Values7xx, TiledWorkgroups)
{
   using Order = std::vector<uint32_t>;
   const Order wide = tiled_order({8, 4, 1});
   EXPECT_EQ(Order(wide.begin(), wide.begin() + 9),
             (Order{0x00, 0x01, 0x10, 0x11, 0x02, 0x03, 0x12, 0x13, 0x20}));
   EXPECT_EQ(wide[16], 0x04U);
   const Order narrow = tiled_order({6, 4, 2});
   EXPECT_EQ(narrow[4], 0x20U);
   EXPECT_EQ(narrow[8], 0x02U);
   EXPECT_EQ(narrow[24], 0x100U);
   EXPECT_EQ(tiled_order({3, 2, 1}), (Order{0x00, 0x01, 0x02, 0x10, 0x11, 0x12}));
   EXPECT_THROW(tiled_order({8, 4, 1}, Gpu::A660), Fault);
}

} // namespace
} // namespace halfpipe::sim
