// Each check that the simulator makes on the 6xx.

#include "execution/simulator/tests/pairs.h"

namespace halfpipe::sim {
namespace {

TEST(Checks, AFailureNamesTheInstruction)
{
   EXPECT_EQ(Machine().failure("mov.u32u32 r1.x, 1; nop; add.u r1.y, r1.x, 1"),
             "compute program, instruction 2 `add.u r1.y, r1.x, 1`: reads r1.x 2 delay slots too "
             "early");
}

TEST(Checks, DelaySlots)
{
   const char* early = "1 delay slot too early";
   check({
      {"{(nop3)|(nop2)} add.u r1.x, r0.x, 1; add.u r1.y, r1.x, 1", early},
      {"mov.u32u32 r1.x, 1; {(rpt5)|(rpt4)}nop; add.u hr4.x, hr2.y, h(1)", early},
      {"mov.u32u32 r1.x, 1; {nop;} mad.f32 r1.y, r0.x, r0.x, r1.x", early},
      {"mov.u32u32 r1.x, 1; {(rpt2)|(rpt1)}nop; sel.b32 r1.y, r0.x, r0.x, r1.x", early},
      {"mov.u32u32 r1.x, 1; {(rpt5)|(rpt4)}nop; rcp r1.y, r1.x", early},
      {"mova a0.x, 0; {(rpt5)|(rpt4)}nop; mov.u32u32 r1.y, c<a0.x + 1>", early},
      {"cmps.u.lt p0.x, r0.x, 4; {(rpt5)|(rpt4)}nop; br p0.x, #1", early},
      {"(rpt3)mov.u32u32 r1.x, 1; (rpt3)mov.u32u32 r3.x, (r){r1.x|r1.y}", early},
      {"swz.u32u32 r1.x, r1.y, r0.x, r0.x; (rpt1)nop; mov.u32u32 r2.x, {r1.x|r1.y}", early},
      {"mov.u32u32 r1.x, 1; (rpt1)nop; {nop|jump #1}; mov.u32u32 r2.x, r1.x", early},
      {"mov.u32u32 r1.x, 1; (rpt1)nop; {nop|add.u r48.x, c0.x, 1}; mov.u32u32 r2.x, r1.x", early},
      {"mova a0.x, 1; (rpt5)nop; mov.u32u32 r<a0.x + 4>, 1; mov.u32u32 r2.x, {r1.x|r1.y}", "early"},
      {"(rpt3)mad.f32 r1.x, r0.x, r0.x, {r0.x|r1.x}", "which an earlier one wrote"},
   });
}

TEST(Checks, SyncFlags)
{
   check({
      {LOAD "{(sy)|(ss)}add.u r2.x, r1.x, 1", "reads r1.x without (sy)"},
      {LOAD "{(sy)}mov.u16u16 hr2.y, 1", "overwrites hr2.y without (sy)"},
      {"rcp r1.x, r0.x; {(ss)|(sy)}add.u r2.x, r1.x, 1", "reads r1.x without (ss)"},
      {LOAD "{(ss)}mov.u32u32 r0.x, 1", "an earlier instruction may read it"},
      {LOAD "{(sy)}mov.u32u32 r0.x, 1", "an earlier instruction may read it"},
      // (sy) frees only the sources of what it waits for.
      {"rcp r1.x, r0.x; {(ss)|(sy)}mov.u32u32 r0.x, 1", "may read it"},
      {LOAD "stib.b.untyped.1d.u32.1.imm.base0 r0.x, r0.x, 0; {(ss)|(sy)}mov.u32u32 r0.x, 1",
       "may read it"},
      {"movs.u32u32 r48.x, r0.x, 1; {(ss)}add.u r48.y, r48.x, 1", "reads r48.x without (ss)"},
      {"mova a0.x, 1; {(rpt5)|(rpt4)}nop; movs.u32u32 r48.x, r0.x, a0.x", "too early"},
      {"mova a0.x, 1; (rpt5)nop; movs.u32u32 r48.x, r0.x, a0.x; {(ss)}mova a0.x, 2", "may read it"},
      {"shfl.xor.u32 r1.x, r0.x, 1; {(ss)|(sy)}add.u r2.x, r1.x, 1", "reads r1.x without (ss)"},
      {"mov.u32u32 r48.x, r0.x; {(ss)}add.u r48.y, r48.x, 1", "reads r48.x without (ss)"},
      {"mov.u32u32 r48.x, 1; add.u {r48.y|r1.x}, r48.x, 1", "reads r48.x without (ss)"},
      {"mov.u32u32 r48.x, 1; {(ss)}mov.u16u16 hr49.x, hr48.x", "reads hr48.x without (ss)"},
      {"add.u r48.x, r48.y, 1; {(ss)}mov.u32u32 r48.y, r0.x", "may read it"},
      {"ldc.u.offset0.1.imm.base0 r48.x, 0, 1; (sy){(ss)}mov.u32u32 r1.x, r48.x", "without (ss)"},
      {"bar.g; (ss)nop; {(sy)}mov.u32u32 r1.x, 1", "follows a bar or a fence without (sy)"},
      {"fence.r.w; (sy){(ss)}end", "follows a bar or a fence without (ss)"},
      {"resinfo.b.untyped.1d.u32.1.imm.base0 r1.x, 0; {(ss)}nop", "follows resinfo"},
      {"dsxpp.1 (x)r1.x, r0.x; dsxpp.1{.p} (x)r1.x, r0.x", "overwrites r1.x without (sy)"},
   });

   Machine machine(Stage::Vertex);
   machine.program.outputs = {{.reg = {4}, .mask = 1}};
   EXPECT_EQ(machine.failure(LOAD "(sy)end"), "");
   expect_complaint(machine.failure(LOAD "end"), "`end`: reads r1.x without (sy)");
}

TEST(Checks, HazardsFollowEachFiberButSharedOnesTheWave)
{
   check({
      // The other arm may overwrite what this one is loading, but the join must wait.
      {SPLIT "br p0.x, #3;" LOAD "jump #2; (jp)mov.u32u32 r1.x, 0; (jp)(rpt2)nop;"
             "{(sy)}add.u r2.x, r1.x, 1",
       "instruction 7"},
      // The fibers that skip an arm do not get its slots.
      {SPLIT "mov.u32u32 r1.x, 0; br p0.x, #2; (rpt5)nop; (jp){(rpt2)}nop; add.u r2.x, r1.x, 1",
       "too early"},
      {SPLIT "br p0.x, #3; mov.u32u32 r48.x, 1; jump #2; (jp){(ss)}mov.u32u32 r1.x, r48.x; (jp)end",
       "reads r48.x without (ss)"},
      {SPLIT "predt;" LOAD "predf; mov.u32u32 r1.x, 0; prede; (rpt2)nop; {(sy)}add.u r2.x, r1.x, 1",
       "reads r1.x without (sy)"},
   });
}

TEST(Checks, ControlFlow)
{
   check({
      {SPLIT "br p0.x, #2; nop; {(jp)}end", "which has no (jp)"},
      {SPLIT "br p0.x, #2; jump #2; (jp)nop; {(jp)}end", "which has no (jp)"},
      {"cmps.u.lt p0.x, r0.x, 1; cmps.u.lt p0.y, r0.x, 2; cmps.u.lt p0.z, r0.x, 3; (rpt5)nop;"
       "br p0.x, #6; br p0.y, #4; br p0.z, {#3|#2}; nop; (jp)nop; (jp)nop; (jp)end",
       "the declared branch stack is 2"},
      {"nop; jump {#1|#-1}", "has not ended after 1000 steps"},
      {"jump {#1|#2}", "branches out of the program"},
      {"{nop|end}; nop", "no other, must be end"},
      {SPLIT "predt; {nop|(jp)nop}; prede", "holds a (jp)"},
      {SPLIT "predt; cmps.u.lt {p0.y|p0.x}, r0.x, 1; (rpt5)nop; predf; prede", "p0.x has changed"},
      {SPLIT "predt; {prede}", "not allowed in a predicated region"},
   });
}

TEST(Checks, LoadsFromWritableMemoryMayTear)
{
#define ZERO "mov.u32u32 r2.x, 0; (rpt5)nop;"
#define FLAG ZERO "ldib.b.untyped.1d.u32.1.imm.base0 r1.x, r2.x, 0; (sy)"
#define TEST_IT "cmps.u.eq p0.x, r1.x, 0; (rpt5)nop;"
#define STORE "stib.b.untyped.1d.u32.1.imm.base0 r0.x, r0.x, 0;"
#define TWO_FLAGS FLAG "mov.u32u32 r1.y, 0; (rpt5)nop;"
#define BRANCH_ON(value) "(rpt5)nop; cmps.u.eq p0.x, " value ", 0; (rpt5)nop; br p0.x, #2;" STORE
   const char* tears = "from writable memory";
   check({
      {FLAG TEST_IT "br p0.x, #2;" STORE "{(jp)}end", tears},
      {FLAG TEST_IT "br p0.x, #2; nop; {nop;|" STORE "} end", tears},
      {ZERO "stl.u32 l[r2.x], r2.x, 1; ldl.u32 r1.x, l[r2.x], 1; (ss)" TEST_IT
            "br p0.x, #2; nop; {(jp)}end",
       tears},
      // A shared register has one value, and so has a register that was overwritten.
      {FLAG "{mov.u32u32 r48.x, r1.x; (ss)mov.u32u32 r1.x, r48.x|nop}; (rpt2)nop;" TEST_IT
            "br p0.x, #2;" STORE,
       tears},
      // Each result follows only its own sources. Here r1.x is torn, and r1.y is not.
      {TWO_FLAGS "(rpt1)add.u r3.x, (r)r1.x, 1;" BRANCH_ON("{r3.y|r3.x}"), tears},
      {TWO_FLAGS "(rpt1)sel.b32 r3.x, r2.x, r2.x, (r)r1.x;" BRANCH_ON("{r3.y|r3.x}"), tears},
      {TWO_FLAGS "swz.u32u32 r1.x, r1.y, r1.y, r1.x;" BRANCH_ON("{r1.x|r1.y}"), tears},
      {TWO_FLAGS "gat.u32u32 r3.x, r1.y, r1.y, r1.x, r1.y;" BRANCH_ON("{r3.w|r3.z}"), tears},
      {TWO_FLAGS "sct.u32u32 r3.y, r3.x, r3.z, r3.w, r1.x;" BRANCH_ON("{r3.x|r3.y}"), tears},
      {TWO_FLAGS "dsx (f32)(xy)r3.x, r1.x; (sy)" BRANCH_ON("{r3.y|r3.x}"), tears},
      {FLAG "nop; stib.b.untyped.1d.u32.1.{nonuniform|uniform}.base0 r0.x, r0.x, r1.x", tears},
   });
}

TEST(Checks, UndefinedValues)
{
   check({
      {"cmps.u.lt p0.x, {r0.x|r0.y}, 4; (rpt5)nop; br p0.x, #1", "branches on p0.x"},
      {"cmps.u.lt p0.x, r0.x, {c0.y|c2.y}; (rpt5)nop; predt; prede", "branches on p0.x"},
      {"cmps.u.lt p0.x, r0.x, {16|15}; (rpt5)nop; brao p0.x, p0.y, #1", "undefined in fiber 15"},
      {"ldib.b.untyped.1d.u32.1.imm.base0 r1.x, {r0.x|r0.y}, 0", "an index from r0.y"},
      {"mova a0.x, 0; (rpt5)nop; {nop|(ul)mov.u32u32 r1.x, c<a0.x>}; mov.u32u32 r1.y, c<a0.x>",
       "an index from a0.x"},
      // Through memory: the store is no error, but the use is.
      {"mov.u32u32 r1.x, 0; (rpt5)nop; stp.u32 p[r1.x], {r1.x|r2.x}, 1; ldp.u32 r1.y, p[r1.x], 1;"
       "(sy)ldp.u32 r1.z, p[r1.y], 1",
       "instruction 4"},
      {"mov.u32u32 r1.x, 0; (rpt5)nop; {stl.u32 l[r1.x], r1.x, 1;} ldl.u32 r1.y, l[r1.x], 1;"
       "(ss)nop; ldl.u32 r1.z, l[r1.y], 1",
       "an index from r1.y"},
   });
}

TEST(Checks, Ranges)
{
   check({
      {"mov.u32u32 {r7.w|r8.x}, 1", "outside the declared footprint"},
      {"(rpt1)mov.u16u16 {hr15.z|hr15.w}, 1", "hr16.x lies outside the declared footprint"},
      {"mov.u32u32 r1.x, {c504.x|c8.x}", "past the declared const length"},
      {"mova a0.x, 1; (rpt5)nop; mov.u32u32 r1.x, r<a0.x + {30|31}>",
       "outside the declared footprint"},
      {"mova a0.x, 1; (rpt5)nop; mov.u32u32 r1.x, c<a0.x + {-1|-2}>", "outside the declared const"},
      {"mov.u32u32 r1.x, 508; (rpt5)nop; ldp.u32 r2.x, p[r1.x], {1|2}", "out of range"},
      {"mov.u32u32 r1.x, {4|2}; (rpt5)nop; ldl.u32 r2.x, l[r1.x], 1", "not aligned"},
      {"mov.u32u32 r1.x, 4096; mov.u32u32 r1.y, {0|1}; (rpt5)nop; ldg.u32 r2.x, g[r1.x], 1",
       "global address 0x100001000"},
      {"ldc.offset0.1.imm.base0 r1.x, 0, {1|0}", "holds a storage buffer"},
      {"shr.b r1.x, r0.x, {4|3}; (rpt5)nop; ldib.b.untyped.1d.u32.1.uniform.base0 r2.x, r0.x, r1.x",
       "differs in fibers 0 and 8"},
      {"stib.b.untyped.1d.u32.1.imm.base0 r0.x, r0.x{+16}, 0;"
       "isam.v.base0 (u32)(x)r1.x, r0.x, s#0, t#0",
       "the texture cache does not see"},
   });
}

TEST(Checks, Preambles)
{
   check({
      {"shps #3; getone #2; (sy){(ss)}shpe; (jp)end", "must carry (ss) and (sy)"},
      {"{nop|stc.u32 c[8], r0.x, 1}", "only in a preamble"},
      {PREAMBLE("{nop|stl.u32 l[r0.x], r0.x, 1}"), "not allowed in a preamble"},
      {PREAMBLE("stc.u32 c[{31|32}], r0.x, 1"), "past the declared const length"},
      {PREAMBLE("stc.u32 c[8], r0.x, 1; {(ss)|(sy)}mov.u32u32 r1.x, c2.x"), "c2.x without (ss)"},
      {PREAMBLE("mova1 a1.x, 16; (rpt5)nop; ldc.1.k.imm.base0 c[a1.x], 0, 1;"
                "{(sy)|(ss)}mov.u32u32 r1.x, c4.x"),
       "c4.x without (sy)"},
      {PREAMBLE("mov.u32u32 r48.x, 4096; mov.u32u32 r48.y, 0; mova1 a1.x, 0; (ss)(rpt5)nop;"
                "ldg.k.u32 c[{8|a1.x}], g[r48.x], 1"),
       "does not work with a1.x"},
      {PREAMBLE("nop") "{nop|shps #1}", "the instruction after shpe"},
      {PREAMBLE("mova1 a1.x, {16|4}; (rpt5)nop; ldc.4.k.imm.base0 c[a1.x], 0, 1"),
       "multiples of 4"},
      {PREAMBLE("mov.u32u32 {r0.y|r0.x}, 0") "(rpt5)nop;" LOAD,
       "r0.x, which is undefined in fiber 0"},
   });
}

TEST(Checks, Fragments)
{
   check(
      {
         {"bary.f {r1.x|(ei)r1.x}, 0, r0.z; bary.f r1.y, 0, r0.z", "after (ei)"},
         {SPLIT "br p0.x, #2; bary.f {r1.x|(ei)r1.x}, 0, r0.z; (jp)end", "not every fiber"},
         {SPLIT "{nop|kill p0.x}; bary.f (ei)r1.x, 0, r0.z", "follows a kill"},
         {"{nop|(eq)nop}; dsx (f32)(x)r1.x, r0.z", "follows (eq)"},
         {SPLIT "br p0.x, #3; {nop|(eq)nop}; jump #2; (jp)dsx (f32)(x)r1.x, r0.z; (jp)end",
          "follows (eq)"},
         {"(rpt1)bary.f r1.x, (r){126|127}, r0.z", "below 128"},
         {"flat.b r1.x, {1, 1|0, 0}", "not marked flat"},
      },
      Stage::Fragment);
}

TEST(Checks, OperandsAndErrata)
{
   check({
      {"add.u r1.x, c0.x, {r0.x|r48.x}", "only one constant or shared"},
      {"add.u r48.x, c0.x, {r48.y|r0.x}", "no per-fiber source"},
      {"{sel.b32|mad.f32} r48.x, r48.y, r48.y, r48.y", "only sel and shrm to andg are scalar"},
      {"{add.f|min.f} hr2.x, r0.x, r0.x", "other width"},
      {"mad.s24 {r1.x|hr2.x}, r0.x, r0.x, r0.x", "other width"},
      {"{sam|gather4r}.base0.clp (f32)(x)r4.x, r1.x, r2.x, s#3, t#2", "minimum level"},
      {"(rpt1){rsq|rcp} r1.x, r0.x", "cannot repeat"},
      {"{hrsq|rsq} hr2.x, hr0.x", "no known meaning on half"},
      {"{rndne.f|rndaz.f} r1.x, r0.x", "no known meaning"},
      {"(sat){add.f|and.b} r1.x, r0.x, r0.x", "(sat) does not work"},
      {"{(rpt6)|(rpt7)}nop", "at most 6"},
      {"add.u {r48.x|r1.x}, c0.x, c0.y", "only one constant or shared"},
      {"{shlg r1.x, 4095, r0.x, r0.x|shl.b r1.x, r0.x, 512}", "-511 to 511"},
      {"sad.s32 r1.x, {r0.x, (neg)r0.x|(neg)r0.x, r0.x}, r0.x", "no (neg)"},
      {"sel.b32 r1.x, {(neg)r0.x, r0.x|r0.x, (neg)r0.x}, r0.x", "no (neg)"},
      {"movs.u32u32 {r48.x|r1.x}, r0.x, 0", "only shared registers"},
      {"{nop;|(rpt1)}movs.u32u32 r48.x, r0.x, 0", "cannot repeat"},
      {"movs.{u16u32 r48.x|u16u16 hr48.x}, hr0.x, 0", "erratum 2"},
      {"shr.b r1.x, r0.x, {4|3}; (rpt5)nop; shfl.up.u32 r2.x, r0.x, r1.x",
       "differs in fibers 0 and 8"},
      {"shr.b hr2.x, r0.x, {4|3}; (rpt2)nop; mova a0.x, hr2.x; (rpt5)nop;"
       "movs.u32u32 r48.x, r0.x, a0.x",
       "differs in fibers 0 and 8"},
      {"mov.u32u32 r48.x, 0; (ss)nop; ldc.{u.offset0.1.imm.base0 r49.x|offset0.1.imm.base0 r1.x}, "
       "r48.x, 1",
       "cannot be in a shared register"},
      {"ldib.b.untyped.1d.{u16|u8}.1.imm.base0 hr2.x, r0.x, 0", "needs a typed access"},
      {"sam.base0 (u8_32)({x|xy})r4.x, r1.x, s#3, t#2", "residency check"},
      {"ldib.b.{typed|untyped}.1d.u32.rck.1.imm.base0 r4.x, r0.x, 2", "residency check"},
      {"{cov.u32u16|cov.f32f16} hr48.x, r0.x", "erratum 3"},
      {"{cov.u8s32|cov.u8u32} r1.x, hr0.x", "erratum 4"},
      {"(sat)dp4acc.{mixed|unsigned}.low r1.x, r0.x, r0.x, r0.x", "erratum 6"},
   });
   check({{"{samgp0|samgq}.base0 (f32)(x)r4.x, r1.x, s#3, t#2", "erratum 8"}}, Stage::Vertex);

   Machine wide;
   wide.program.wave_size = wide.fibers = 128;
   const std::string upper = "cmps.u.ge p0.x, r0.x, {63|64}; (rpt5)nop; predt;"
                             "mov.u16u16 hr48.x, hr0.x; prede";
   EXPECT_EQ(wide.failure(variant(upper, true)), "");
   expect_complaint(wide.failure(variant(upper, false)), "erratum 2");
}

TEST(Checks, Declarations)
{
   const auto failure_with = [](const Output& output, const Prefetch& prefetch) {
      Machine machine(Stage::Fragment);
      machine.program.preloads = {{Preload::Kind::PerspPixel, {0}}};
      machine.program.outputs = {output};
      machine.program.prefetches = {prefetch};
      return machine.failure("bary.f (ei)r63.x, 0, r0.x; (sy)end");
   };
   using enum Output::Kind;
   const Output colour = {Color, 7, {4}, 1};
   const Prefetch sample = {.slot = 126, .texture = 2, .sampler = 3, .reg = {8}, .mask = 15};
   EXPECT_EQ(failure_with(colour, sample), "");
   expect_complaint(failure_with({Color, 8, {4}, 1}, sample), "index of 8 is too large");
   expect_complaint(failure_with({ClipDistance, 7, {4}, 3}, sample), "index of 7 is too large");
   expect_complaint(failure_with(colour, {.slot = 127}), "past the varyings");
   expect_complaint(failure_with(colour, {.mask = 16}), "more than four channels");

   Machine linear;
   linear.program.preloads = {{Preload::Kind::LocalIndex, {0}}};
   expect_complaint(linear.failure("end"), "not known to be preloaded");

   Machine greedy;
   greedy.program.private_bytes = UINT32_MAX;
   expect_complaint(greedy.failure("end"), "bytes of private memory");
}

TEST(Checks, NoInputLiesInAGapOfAnother)
{
   const auto with_attributes = [](uint8_t mask, uint8_t second) {
      Machine machine(Stage::Vertex);
      machine.program.attributes = {{0, {0}, mask}, {1, {second}, 1}};
      return machine.failure("end");
   };
   EXPECT_EQ(with_attributes(0b1101, 4), "");
   expect_complaint(with_attributes(0b1101, 1), "r0.y is loaded into a gap");
   expect_complaint(with_attributes(0b0010, 0), "r0.x is loaded into a gap");
   expect_complaint(with_attributes(0b1101, 2), "r0.z is loaded with two inputs");

   Machine machine(Stage::Fragment);
   machine.program.preloads = {{Preload::Kind::PerspPixel, {0}}};
   machine.program.prefetches = {{.reg = {1}, .mask = 0b1000}};
   expect_complaint(machine.failure("bary.f (ei)r63.x, 0, r0.x; (sy)end"), "into a gap");
}

TEST(Checks, TheStagesShareTheConstantFile)
{
   const auto check_lengths = [](Gpu gpu, uint32_t vertex, uint32_t fragment) {
      const Program programs[] = {{.const_length = vertex},
                                  {.binning = true, .const_length = vertex},
                                  {.stage = Stage::Fragment, .const_length = fragment}};
      check_pipeline_constants(programs, gpu);
   };
   EXPECT_NO_THROW(check_lengths(Gpu::A618, 256, 256));
   EXPECT_THROW(check_lengths(Gpu::A618, 256, 260), Fault);
   EXPECT_NO_THROW(check_lengths(Gpu::A630, 320, 320));
   EXPECT_THROW(check_lengths(Gpu::A630, 324, 320), Fault);
}

TEST(Checks, WhatTheA630Lacks)
{
   for (const char* text :
        {"add.u r48.x, c0.x, 1", "ldc.u.offset0.1.imm.base0 r48.x, 0, 1", "getfiberid.u32 r1.x",
         "quad_shuffle.horiz (u32)(x)r1.x, r0.x", "dp2acc.mixed.low r1.x, r0.x, r0.x, r0.x",
         "isam.v.base0 (u32)(x)r1.x, r0.x, s#0, t#0", "cov.u32u16 hr49.x, r48.x",
         "movs.u32u32 r48.x, r0.x, 0", "sad.s32 r1.x, r0.x, r0.x, r0.x",
         "sel.b32 r1.x, (neg)r0.x, r0.x, r0.x", "ldib.b.untyped.1d.u32.1.imm.base0 r1.x, r0.x+1, 0",
         "ldib.b.untyped.1d.u16.1.imm.base0 hr2.x, r0.x, 0"}) {
      SCOPED_TRACE(text);
      Machine machine;
      EXPECT_EQ(machine.failure(text), "");
      machine.gpu = Gpu::A630;
      expect_complaint(machine.failure(text), "the a630 has no");
   }
}

TEST(Checks, WhatTheA650Has)
{
   check({{"{dp2acc|dp4acc}.mixed.low r1.x, r0.x, r0.x, r0.x", "the a650 has no dp4acc"},
          {"mov.u32u32 r0.y, 0; (rpt5)nop; isam.base0 (u32)(x)r1.x, r0.x, s#0, t#{5|0}",
           "holds a storage buffer,"},
          {SPLIT "predt; predf; prede; {(rpt6)|(rpt5)}nop", "7 cycles of nop, not 6"}},
         Stage::Compute, Gpu::A650);
   // Its early preamble waits for a1.x with slots, and has no branch.
   check(
      {{PREAMBLE("mova1 a1.x, 16; {(rpt5)|(ss)}nop; ldc.1.k.imm.base0 c[a1.x], 0, 1"), "too early"},
       {PREAMBLE("{nop|br p0.x, #1}"), "has no p0.x"}},
      Stage::Compute, Gpu::A650, [](Program& program) { program.early_preamble = true; });
}

TEST(Checks, PredicationNeedsNops)
{
   check(
      {{SPLIT "predt; predf; (rpt1)nop; {(rpt2)|(rpt1)}nop; prede; (rpt6)nop", "5 cycles of nop"},
       {SPLIT "predt; prede; jump #2; nop; {(rpt6)|(rpt5)}nop", "7 cycles of nop"}},
      Stage::Compute, Gpu::A690);
}

std::string workgroup_failure(const std::string& text, uint32_t footprint,
                              uint32_t branch_stack = 2)
{
   Machine machine;
   machine.program.branch_stack = branch_stack;
   machine.program.footprint = footprint;
   machine.program.preloads = {{Preload::Kind::LocalId, {0}}};
   try {
      Workgroup(machine.load(text), machine.resources, {512, 1, 1}).run({});
   } catch (const Fault& fault) {
      return fault.what();
   }
   return "";
}

TEST(Checks, Barriers)
{
   EXPECT_EQ(workgroup_failure("bar.g; (sy)(ss)end", 16), "");
   expect_complaint(workgroup_failure("bar.g; (sy)(ss)end", 17), "their barrier would hang");
   EXPECT_EQ(workgroup_failure("bar.g; (sy)(ss)end", 1, 32), "");
   EXPECT_EQ(workgroup_failure("end", 1, 64), "");
   expect_complaint(workgroup_failure("bar.g; (sy)(ss)end", 1, 33), "their barrier would hang");
   expect_complaint(
      workgroup_failure("cmps.u.lt p0.x, r0.x, 64; (rpt5)nop; br p0.x, #2; bar.g; (sy)(ss)end", 1),
      "waits for a wave that has already ended");
}

} // namespace
} // namespace halfpipe::sim
