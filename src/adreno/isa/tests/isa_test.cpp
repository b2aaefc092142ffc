#include "adreno/isa/assemble.h"
#include "adreno/isa/decode.h"
#include "adreno/isa/disassemble.h"
#include "adreno/isa/encode.h"
#include "adreno/isa/gpu.h"
#include "adreno/isa/opcode_info.h"
#include "adreno/isa/statistics.h"
#include "util/error.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace halfpipe::isa {
namespace {

using enum Generation;

Instruction read(std::string_view text, Generation generation = A6xx)
{
   return decode(assemble(text, "", generation).at(0), generation).value();
}

std::string error_of(std::string_view text, Generation generation = A6xx)
{
   try {
      assemble(text, "a.asm", generation);
   } catch (const Error& error) {
      return fmt::format("{}:{}: {}", error.file, error.line, error.what());
   }
   return "no error";
}

Statistics statistics_of(std::string_view text, Stage stage = Stage::Fragment)
{
   Program program = {.stage = stage, .code = assemble(text)};
   fill_statistics(program, Gpu::A660);
   return program.statistics;
}

TEST(Encoding, PutsFieldsWhereTheHardwareReadsThem)
{
   const Instruction add = {.opcode = Opcode::add_f,
                            .nops = 3,
                            .sy = true,
                            .dst = Operand::reg(5, true),
                            .src = {Operand::reg(2), Operand::constant(9)}};
   const uint64_t category_and_sy = uint64_t{2} << 61 | uint64_t{1} << 60;
   const uint64_t full_converting = uint64_t{1} << 52 | uint64_t{1} << 46;
   const uint64_t nops = uint64_t{1} << 51 | uint64_t{1} << 43;
   EXPECT_EQ(encode(add), category_and_sy | full_converting | nops | 0x05'1009'0002);
   EXPECT_EQ(decode(*encode(add)), add);
   EXPECT_EQ(to_string(add), "(sy)(nop3) add.f hr1.y, r0.z, c2.y");
}

// A walk over valid words, by flips of a few bits, that goes on until it has met every opcode.
void walk_valid_words(Generation generation, const std::string& more_starts)
{
   const std::string starts = R"(
      nop
      mova a0.x, hr0.x
      mova1 a1.x, 0
      mov.u32u32 r0.x, r0.x
      swz.u32u32 r0.x, r0.x, r0.x, r0.x
      movmsk.w32 r0.x
      add.f r0.x, r0.x, r0.x
      mad.f32 r0.x, r0.x, r0.x, r0.x
      rcp r0.x, r0.x
      sam (f16)(x)hr0.x, hr0.x, s#0, t#0
      ldg.u32 r0.x, g[r0.x], 1
      ldc.offset0.1.imm r0.x, 0, 0
      ldib.b.untyped.1d.u32.1.imm r0.x, r0.x, 0
      getspid.u32 r0.x
      stc.u32 c[0], r0.x, 1
      ldlv.u32 r0.x, l[0], 1
      tcinv
      stg.f16 g[r0.x], hr0.x, 0
      stlw.f16 l[r0.x], r0.x, 0
      sleep.s
      getfiberid.u32 r0.x
      atomic.add.untyped.1d.f16.1.l r0.x, l[r0.x], r0.x
      atomic.b.add.untyped.1d.f16.1.imm hr0.x, r0.x, 0
      stl.f16 l[r0.x], r0.x, 0
      quad_shuffle.horiz (f16)(x)hr0.x, hr0.x
      shfl.xor.u32 r0.x, r0.x, r0.x
      bar
   )";
   std::vector<uint64_t> latest = assemble(starts + more_starts, "", generation);
   const auto exists = [generation](const OpcodeInfo& op) { return op.since <= generation; };
   const unsigned opcodes = std::ranges::count_if(opcode_table, exists);
   std::array<size_t, opcode_count> slots{};
   unsigned met = 0;
   std::mt19937 random(1);
   for (unsigned step = 0; step < 1'000'000 && (met < opcodes || step < 100'000); ++step) {
      uint64_t word = latest[random() % latest.size()];
      for (unsigned flips = 1 + random() % 3; flips; --flips)
         word ^= uint64_t{1} << random() % 64;
      const std::optional<Instruction> in = decode(word, generation);
      if (!in)
         continue;
      size_t& slot = slots[static_cast<unsigned>(in->opcode)];
      if (!slot) {
         slot = latest.size();
         latest.push_back(word);
         ++met;
      } else if (step >= 100'000) {
         continue;
      } else if (random() % 2) {
         latest[slot] = word;
      }
      const std::string text = disassemble({&word, 1}, generation);
      ASSERT_EQ(assemble(text, "", generation), std::vector{word}) << text;
   }
   for (unsigned i = 0; i < opcode_count; ++i)
      EXPECT_EQ(slots[i] != 0, exists(opcode_table[i])) << opcode_table[i].mnemonic;
}

TEST(Encoding, EveryValidWordHasATextThatGivesItBack)
{
   walk_valid_words(A6xx, "");
   walk_valid_words(A7xx, R"(
      ccinv
      lock
      alias.tex.f16.0 hr0.x, hr0.x
      ray_intersection r0.x, [r0.x], r0.x, r0.x, r0.x
      stsc.f16 c[0], 0, 0
   )");
}

TEST(Encoding, The6xxRefusesWhatThe7xxAdds)
{
   for (const char* text : {
           "(eolm)nop",
           "add.f r0.x, (last)r0.x, r0.y",
           "cmps.u.lt hup0.y, hr48.x, hc0.x",
           "sam.base0 (f32)(x)r0.x, r0.x, t#200, a1.x",
           "ldg.a.u32 r0.x, g[c1.x+r0.x+255], 1",
           "atomic.g.xchg.untyped.1d.u64.1.g r0.x, r1.x, r2.x",
           "alias.rt.b16.0 rt7.w, h(0x3c00)",
           "stsc.u32 c[366], 16, 8",
        }) {
      EXPECT_EQ(to_string(read(text, A7xx), A7xx), text);
      EXPECT_NE(error_of(text), "no error") << text;
   }
}

TEST(Encoding, TheGenerationsReadSomeWordsDifferently)
{
   const auto on_7xx = [](const char* text) { return disassemble_word(assemble(text)[0], A7xx); };
   EXPECT_EQ(on_7xx("add.s ha0.y, hr0.x, hr0.y"), "add.s hup0.y, hr0.x, hr0.y");
   EXPECT_EQ(on_7xx("sam.base0 (f32)(x)r0.x, r0.x, s#9, a1.x"),
             "sam.base0 (f32)(x)r0.x, r0.x, t#9, a1.x");
   EXPECT_EQ(read("cmps.u.lt up0.z, r48.x, 1", A7xx).dst.value, reg::p0 + 2);

   for (const char* text : {
           "add.s ha0.y, hr0.x, hr0.y",
           "add.f r0.x, (last)c0.x, r0.y",
           "mad.f32 r0.x, r0.x, (last)r0.y, r0.z",
           "sam (f32)(x)r0.x, (last)r0.x, s#0, t#0",
           "mad.f32 up0.x, r0.x, r0.y, r0.z",
           "br up0.x, #1",
           "(eolm)jump #1",
        })
      EXPECT_TRUE(error_of(text, A7xx).starts_with("a.asm:1: cannot encode")) << text;
}

TEST(Disassembler, ShowsTheTrueWidthsOfSadExceptForAWordAlone)
{
   const std::vector<uint64_t> code = assemble("sad.s32 r0.x, r1.x, r2.x, c3.x");
   const char* reversed = "sad.s32 hr0.x, hr1.x, hr2.x, hc3.x";
   EXPECT_EQ(disassemble(code), "sad.s32 r0.x, r1.x, r2.x, c3.x\n");
   EXPECT_EQ(disassemble_word(code[0], A6xx), reversed);
   EXPECT_EQ(assemble(reversed), code);
   EXPECT_NE(error_of("sad.s32 r0.x, r1.x, hr2.x, r3.x"), "no error");
}

TEST(Encoding, RefusesWhatDoesNotFit)
{
   for (const char* text : {
           "(ss)sam (f32)(x)r0.x, r0.x, s#0, t#0",
           "sam (f32)(x)hr0.x, r0.x, s#0, t#0",
           "sam (f32)(x)r0.x, r0.x, s#16, t#0",
           "add.u r0.x, r0.x, 1024",
           "add.f r0.x, r0.x, hr0.x",
           "add.f r0.x, (r)r0.x, r0.x",
           "(rpt1)(nop1) add.f r0.x, r0.x, r0.x",
           "(rpt8)nop",
           "(nop1) rcp r0.x, r0.x",
           "mad.f32 r0.x, r0.x, c0.x, r0.x",
           "mad.f32 r0.x, (abs)r0.x, r0.x, r0.x",
           "shrm r0.x, c0.x, r0.x, r0.x",
           "mov.u32u32 r0.x, (neg)r0.x",
           "ldl.u32 r0.x, l[a0.x], 1",
           "mov.u32u32 (neg)r<a0.x + 1>, r0.x",
           "kill (abs)p0.x",
        })
      EXPECT_TRUE(error_of(text).starts_with("a.asm:1: cannot encode")) << error_of(text);

   Instruction load = read("ldp.u32 r0.x, p[r0.x+4095], 1");
   ++load.offset;
   EXPECT_FALSE(encode(load));
   EXPECT_THROW(encode_program({&load, 1}), Error);
}

TEST(Encoding, PadsAProgram)
{
   EXPECT_EQ(encode_program(std::vector<Instruction>(12)).size(), 16U);
   EXPECT_EQ(encode_program(std::vector<Instruction>(13)).size(), 32U);
}

TEST(Decoding, RefusesStrayBits)
{
   EXPECT_FALSE(decode(assemble("end")[0] | 1));
   EXPECT_FALSE(decode(assemble("rcp r0.x, r0.x")[0] | 1 << 16));
   EXPECT_FALSE(decode(~uint64_t{0}));
}

TEST(Decoding, ShowsWhatTheTextHides)
{
   EXPECT_EQ(read("ldl.u16 r1.x, l[r2.x], 1").dst, Operand::reg(4, true));
   EXPECT_EQ(read("stp.f16 p[r2.x-8], r1.x, 2").src[1], Operand::reg(4, true));
   EXPECT_EQ(read("mova a0.x, hr0.y").dst, Operand::reg(reg::a0, true));
   EXPECT_EQ(read("dsxpp.1 (x)hr0.x, hr0.y").type, Type::F16);
   EXPECT_EQ(read("bary.f r0.z, (r)0, (r)r0.x").nops, 3);
   EXPECT_EQ(read("mov.f16f16 hr0.x, h(-1.5)").src[0].value, 0xbe00);
   EXPECT_EQ(read("mov.f32f32 r0.x, (0.1)").src[0].value, 0x3dcccccd);
}

TEST(Assembler, TakesLabelsCommentsAndAnyBlanks)
{
   const std::vector<uint64_t> code = assemble("@in(r0.x) wrmask=0x1\r\n"
                                               "top: (jp) (sy)\tadd.u r0.x,r<a0.x - 3> ,0x10 ; x\n"
                                               "br !p0.y, #top\n"
                                               "jump #out\n"
                                               "raw 0xffffffffffffffff\n"
                                               "out:\nend");
   EXPECT_EQ(disassemble(code), "l0:\n"
                                "(sy)(jp)add.u r0.x, r<a0.x + -3>, 16\n"
                                "br !p0.y, #l0\n"
                                "jump #l4\n"
                                "raw 0xffffffffffffffff\n"
                                "l4:\nend\n");
}

TEST(Disassembler, KeepsEveryBitOfAFloatInAProgram)
{
   const char* text = "mov.f32f32 r0.x, (0.33333334)\nmov.f16f16 hr0.x, h(5.9604645e-08)\n"
                      "mov.f32f32 r0.x, (-1.500000)\nmov.f32f32 r0.x, (-inf)\n";
   EXPECT_EQ(disassemble(assemble(text)), text);
   EXPECT_EQ(to_string(read(text)), "mov.f32f32 r0.x, (0.333333)");
}

TEST(Disassembler, KeepsThePayloadOfANan)
{
   const char* text = "mov.f32f32 r0.x, (nan)\nmov.f32f32 r0.x, (0xff800001)\n"
                      "mov.f16f16 hr0.x, h(nan)\nmov.f16f16 hr0.x, h(0x7c01)\n";
   EXPECT_EQ(disassemble(assemble(text)), text);
   EXPECT_EQ(read("mov.f16f16 hr0.x, h(0x7c01)").src[0].value, 0x7c01);
}

TEST(Assembler, RefusesNumbersOutOfRange)
{
   for (const char* text : {
           "mov.f16f16 hr0.x, h(65520.0)",
           "mov.f16f16 hr0.x, h(0x10000)",
           "mov.f32f32 r0.x, (1e39)",
           "mov.u32u32 r0.x, 0x100000000",
           "mov.u32u32 r64.x, 0",
           "jump #-9223372036854775808",
           "(rpt256)nop",
           "raw 0x10000000000000000",
        })
      EXPECT_TRUE(error_of(text).starts_with("a.asm:1: expected")) << error_of(text);
}

TEST(Assembler, RefusesALineThatIsCutShort)
{
   const std::string_view line = "(sy)(rpt1)mad.f32 r0.x, (neg)c<a0.x + -3>, (r)r1.x, r<a0.x + 2>";
   ASSERT_EQ(error_of(line), "no error");
   for (size_t length = 1; length < line.size(); ++length)
      EXPECT_THROW(assemble(line.substr(0, length)), Error) << length;
}

TEST(Assembler, TakesNegForAnInvertedPredicate)
{
   EXPECT_EQ(assemble("kill (neg)p0.y"), assemble("kill !p0.y"));
}

TEST(Assembler, SaysWhatIsWrong)
{
   EXPECT_EQ(error_of("nop\nadd.q r0.x"), "a.asm:2: unknown instruction 'add.q'");
   EXPECT_EQ(error_of("add.f r0.x r0.y"), "a.asm:1: expected ', ' at 'r0.y'");
   EXPECT_EQ(error_of("end r0.x"), "a.asm:1: expected the end of the line at 'r0.x'");
   EXPECT_EQ(error_of("jump #away"), "a.asm:1: there is no label 'away'");
   EXPECT_EQ(error_of("a:\na: end"), "a.asm:2: the label 'a' is defined twice");
}

TEST(Listing, DeclaresWhatTheCodeDoesNotShow)
{
   Program program = {.stage = Stage::Fragment, .code = assemble("end")};
   program.preloads = {{Preload::Kind::PerspPixel, {0}}};
   program.prefetches = {{.reg = {2}, .mask = 7}};
   program.outputs = {{.reg = {12, true}, .mask = 15}};
   program.arrays = {{{16}, 5}};
   EXPECT_EQ(listing("a", program), "; shader a FRAG\n@wave(64)\n"
                                    "@in(r0.x) wrmask=0x3\n@tex(r0.z) wrmask=0x7\n"
                                    "@out(hr3.x) wrmask=0xf\n@array(r4.x) size=5\nend\n");
}

TEST(Listing, DeclaresAnEarlyPreambleAndLeavesOutAliasedColors)
{
   Program program = {.stage = Stage::Fragment, .early_preamble = true, .aliased_colors = 0xf8};
   program.outputs = {{Output::Kind::Color, 0, {4}, 15}, {Output::Kind::Color, 1, {252}, 15}};
   EXPECT_EQ(listing("a", program, A7xx),
             "; shader a FRAG\n@wave(64)\n@early-preamble\n@out(r1.x) wrmask=0x7\n");
}

TEST(Statistics, CountsWhatThe7xxAdds)
{
   const auto on_a750 = [](const std::string& text) {
      Program program = {.stage = Stage::Compute, .footprint = 13};
      program.code = assemble(text + "\n(sy)(ss)end", "", A7xx);
      fill_statistics(program, Gpu::A750);
      return program.statistics;
   };
   const Statistics aliased = on_a750("alias.tex.b32.0 r40.x, r0.x\nmovs.u32u32 r48.x, r0.x, 1");
   EXPECT_EQ(aliased.by_category[7], 1U);
   EXPECT_EQ(aliased.moves, 0U);
   EXPECT_EQ(aliased.waves, 14U);
   EXPECT_EQ(on_a750("cmps.u.lt hup0.x, hr48.x, h(1)").ss_stalls, 6U);
   EXPECT_EQ(on_a750("shfl.xor.u32 r0.x, r0.y, 1").ss_stalls, 6U);
   EXPECT_EQ(on_a750("ray_intersection r0.x, [r2.x], r3.x, r4.x, r6.x").sy_stalls, 88U);
   EXPECT_EQ(on_a750("atomic.b.cmpxchg.untyped.1d.u64.1.imm r0.x, r2.x, 0").sy_stalls, 89U);
}

TEST(Statistics, CountsTheBodyAndNotThePreamble)
{
   Program program = {.stage = Stage::Fragment, .footprint = 5, .wave_size = 128};
   program.code = assemble(R"(
      shps #body
      getone #body
      stc.u32 c[0], r2.x, 1
      (sy)(ss)shpe
      body: (jp)(rpt1)mov.u32u32 r1.x, 0
      bary.f (ei)r0.z, (r)0, r0.x
      sam (f32)(xyz)r2.x, r0.z, s#0, t#0
      rcp r1.x, r1.x
      (rpt2)nop
      (sy)(ss)cov.f32f16 hr0.x, r2.x
      swz.u32u32 r1.x, r1.y, r1.y, r1.x
      stp.u32 p[r1.x], r2.x, 3
      end
      nop
   )");
   fill_statistics(program, Gpu::A660);
   EXPECT_EQ(program.statistics.preamble_instructions, 4U);
   EXPECT_EQ(shader_db_line("a", program),
             "a - FRAG shader: 14 inst, 4 nops, 10 non-nops, 2 mov, 1 cov, 34 dwords, "
             "2 last-baryf, 13 last-helper, 0 half, 5 full, 0 constlen, 5 cat0, 5 cat1, 1 cat2, "
             "0 cat3, 1 cat4, 1 cat5, 1 cat6, 0 cat7, 3 stp, 0 ldp, 7 sstall, 1 (ss), 34 systall, "
             "1 (sy), 12 waves, 0 loops, 4 preamble-inst");
}

TEST(Statistics, StallsDependOnTheStageAndFollowForwardBranches)
{
   const std::string load = "ldg.u32 r0.x, g[r2.x], 4\n";
   EXPECT_EQ(statistics_of(load + "(sy)nop\nend", Stage::Compute).sy_stalls, 88U);
   EXPECT_EQ(statistics_of(load + "(sy)nop\nend", Stage::Vertex).sy_stalls, 113U);
   EXPECT_EQ(statistics_of(load + "br p0.x, #2\n(sy)nop\nend").sy_stalls, 87U);
   // The shorter path counts, and nothing falls through a jump.
   EXPECT_EQ(statistics_of(load + "br p0.x, #2\n(rpt5)nop\n(sy)end").sy_stalls, 87U);
   EXPECT_EQ(statistics_of(load + "jump #2\n(sy)nop\nend").sy_stalls, 0U);
   EXPECT_EQ(statistics_of("(sy)nop\n" + load + "br p0.x, #-2\nend").sy_stalls, 0U);
}

TEST(Statistics, RefusesAWaveSizeThatTheGpuLacks)
{
   Program program = {.code = assemble("end"), .footprint = 1, .wave_size = 0};
   EXPECT_THROW(fill_statistics(program, Gpu::A660), Error);
}

TEST(GpuTable, HasOneRowForEachNameAndNumber)
{
   for (const std::string& name : gpu_names())
      EXPECT_EQ(gpu_info(gpu_named(name).value()).name, name);
   EXPECT_FALSE(gpu_named("a66"));
   EXPECT_THROW(gpu_info(static_cast<Gpu>(gpu_names().size())), Error);
}

TEST(GpuTable, TakesOtherNamesAndPointsAn8xxToTheNearest)
{
   EXPECT_EQ(gpu_named("a643"), Gpu::A660);
   EXPECT_EQ(gpu_named("X1-45"), Gpu::X1_85);
   for (const char* name : {"a830", "X2-90"}) {
      EXPECT_FALSE(gpu_named(name));
      EXPECT_TRUE(unknown_gpu_message(name).ends_with("the nearest target is a750")) << name;
   }
   EXPECT_TRUE(unknown_gpu_message("a702").starts_with("'a702' is none of a618, a630, a650"));
}

TEST(Occupancy, FallsAsResourcesGrow)
{
   const GpuInfo& a660 = gpu_info(Gpu::A660);
   EXPECT_EQ(resident_waves(a660, {.footprint = 4}, 128), 16U);
   EXPECT_EQ(resident_waves(a660, {.footprint = 11}, 128), 4U);
   EXPECT_EQ(resident_waves(gpu_info(Gpu::A630), {.footprint = 13}, 64), 14U);
   EXPECT_EQ(resident_waves(a660, {.branch_stack = 20}, 64), 6U);
   EXPECT_EQ(resident_waves(a660, {Stage::Compute, 1, 0, {16, 32, 1}, 10000}, 128), 12U);
   EXPECT_EQ(resident_waves(a660, {Stage::Compute, 1, 0, {1, 1, 1}, UINT32_MAX}, 64), 0U);
   EXPECT_EQ(max_footprint_for_waves(a660, 6, 64), 21U);
   EXPECT_EQ(max_footprint_with_barrier(a660, {}, 128), 8U);
   EXPECT_EQ(choose_wave_size(a660, {Stage::Fragment, 32}), 128U);
   EXPECT_EQ(choose_wave_size(a660, {Stage::Fragment, 33}), 64U);
   EXPECT_EQ(choose_wave_size(a660, {Stage::Compute, 1, 0, {8, 8, 1}}), 64U);
}

} // namespace
} // namespace halfpipe::isa
