// Each shader runs in the simulator and in the interpreter, on four GPUs and under every stress
// switch. Then the test looks at its code, to see that it took the path that it is there for.

#include "adreno/compiler/tests/shaders.h"
#include "util/error.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace halfpipe::adreno {
namespace {

/// `count` values that are all live at once.
std::string crowd(int count)
{
   return "precise float s = 0;" + repeated(count, "float x{0} = a[(i + {0}) & 1023]; s += x{0};") +
          "barrier();" + repeated(count, "s = min(s, 9) * 0.5 + x{0};") + "b[i] = s;";
}

/// Returns one of the programs that the default options give.
Compiled run(const Sources& sources, size_t program = 0, PipelineKey key = {})
{
   const glsl::Program module = glsl::compile(sources);
   Pipeline pipeline = module.pipeline();
   pipeline.key = key;
   pipeline.layout = reflect_layout(pipeline.stages).value.value();
   const Options all[] = {{},
                          {.gpu = Gpu::A630},
                          {.gpu = Gpu::A730},
                          {.gpu = Gpu::A750},
                          {.stress = {.spill_everything = true}},
                          {.stress = {.tiny_register_file = true}},
                          {.stress = {.no_preamble = true, .narrow_everything = true}}};
   for (const Options& options : all) {
      if (options.gpu == Gpu::A630 && sources[0].text.find("Clustered") != std::string::npos)
         continue; // It has no subgroup arithmetic.
      expect_agreement(pipeline, options);
   }
   return {compile(pipeline, {.validate = true}).value.value().programs.at(program)};
}

TEST(Select, PreambleStoresWholeVectors)
{
   const Compiled code =
      run(fragment("c = m * m * v;", "layout(binding = 1) uniform U { mat4 m; };"));
   EXPECT_EQ(code.count(Opcode::stc), 4);
}

TEST(Select, BuffersAreCachedUntilTheFirstWrite)
{
   const char* input = "layout(binding = 1) readonly buffer In { float x[1024]; };";
   const auto cached_loads = [&](const char* body) {
      return run(compute(body, input)).count(Opcode::isam);
   };
   EXPECT_EQ(cached_loads("b[i] = x[i]; a[i] = x[i + 16];"), 1);
   EXPECT_EQ(cached_loads("if (i < 4) a[i] = 1; else b[i] = x[i];"), 1);
   EXPECT_EQ(cached_loads("if (i < 4) a[i] = 1; b[i] = x[i];"), 0);
   EXPECT_EQ(cached_loads("for (uint k = i; k < (n[0] & 63); k += 16) b[k] = x[k];"), 0);
}

TEST(Hazards, AStoreWaitsForACachedLoadThatItCouldOvertake)
{
   const Compiled code = run(compute("float old = x[i]; a[i] = 0; b[i] = old;",
                                     "layout(binding = 1) readonly buffer In { float x[1024]; };"));
   bool outstanding = false;
   for (const uint64_t word : code.code) {
      const isa::Instruction instr = isa::decode(word).value();
      outstanding = (outstanding && !instr.sy) || instr.opcode == Opcode::isam;
      EXPECT_FALSE(outstanding && instr.opcode == Opcode::stib_b);
   }
   EXPECT_EQ(code.count(Opcode::isam), 1);
}

TEST(Select, ImagesAreCachedUntilTheFirstWrite)
{
   const char* images = "layout(binding = 1, rgba8) readonly uniform image2DArray layers;"
                        "layout(binding = 2, r32i) readonly uniform iimage3D volume;";
   const Compiled code = run(compute("ivec3 at = ivec3(i & 3, i >> 2, n[i] & 1);"
                                     "a[i] = imageLoad(layers, at).y + imageLoad(volume, at).x;"
                                     "b[i] = imageLoad(layers, at.yxz).w;",
                                     images));
   EXPECT_EQ(code.count(Opcode::isam), 2);
}

TEST(Select, ABarrierThatRepeatsTheLastIsLeftOut)
{
   const Compiled code = run(compute("s[i] = a[i]; memoryBarrierShared(); barrier(); barrier();"
                                     "float x = s[15 - i]; barrier(); s[i] = x; b[i] = x;",
                                     "shared float s[16];"));
   EXPECT_EQ(code.count(Opcode::fence), 2);
   EXPECT_EQ(code.count(Opcode::bar), 2);
}

TEST(Hazards, NothingWaitsForAnAtomicWhoseResultIsUnused)
{
   const Compiled code =
      run(compute(repeated(4, "if (i % 5 > {0}) atomicMax(n[i + {0}], int(i));")));
   EXPECT_EQ(code.statistics.sy_flags, 0U);
}

TEST(Hazards, WaitingForALoadFreesItsSources)
{
   const Compiled code = run(fragment("c = texture(t, texture(t, v.xy * v.zw).xy * 0.5) * 2;"));
   EXPECT_FALSE(code.mentions("(ss)"));
}

TEST(Select, ASumOfThreeIntegersIsOneInstruction)
{
   const Compiled code = run(compute("n[i] = n[i] + n[i + 16] + n[i + 32];"));
   EXPECT_EQ(code.count(Opcode::sad_s32), 1);
}

TEST(Select, AMaskAndAShiftAreOneInstruction)
{
   const Compiled code =
      run(compute("uint x = n[i], y = n[i + 16];"
                  "n[i] = int((x & 13u) << 3); n[i + 16] = int((y & 0x5a7u) >> 2);"
                  "n[i + 32] = int((x & 0x1234u) << 1);"));
   EXPECT_EQ(code.count(Opcode::shlm), 1);
   EXPECT_EQ(code.count(Opcode::shrm), 1);
}

TEST(Select, ASmallValueTimesAUniformPlusAnOffsetIsTwoInstructions)
{
   const Compiled code = run(compute("n[i] = (n[i] >> 8) * pitch + n[i + 16];",
                                     "layout(binding = 1) uniform U { int pitch; };"));
   EXPECT_EQ(code.count(Opcode::mad_s24), 1);
   EXPECT_EQ(code.count(Opcode::madsh_m16), 1);
   EXPECT_EQ(code.count(Opcode::mull_u), 0);
}

TEST(Select, DivisionOfEachSizeOfDividend)
{
   for (const char* shift : {"0", "1", "8", "9", "13", "17"}) {
      run(compute(
         fmt::format("int x = int(uint(n[i]) >> {}), d = (n[i + 16] >> 2 * i) | 1;"
                     "n[i] = x / d; n[i + 16] = x % d; n[i + 32] = x / 7 + x % 7;"
                     "n[i + 48] = int(uint(x) / uint(d)); n[i + 64] = int(uint(x) % uint(d));",
                     shift)));
   }
}

TEST(Select, ImmediatesBorrowRoomFromTheVertexStage)
{
   constexpr int count = 1500; // More than half of any GPU's constant file.
   std::string body = "float x = v.x;";
   for (int k = 0; k < count; ++k)
      body += fmt::format("x = fract(x * {}.25);", k + 5);
   Sources sources = fragment(body + "c = vec4(x);");
   sources.insert(sources.begin(), {Stage::Vertex, "#version 450\nlayout(location = 0) in vec4 p;"
                                                   "layout(location = 0) out vec4 v;"
                                                   "void main() { gl_Position = v = p; }\n"});
   EXPECT_LT(run(sources).statistics.moves, 20U);
}

TEST(Select, InvertedConditions)
{
   const Compiled code = run(compute(
      "bool p = a[i] < 0.5, q = b[i] < 0.25; int k = n[i] & 3;"
      "n[i] = int(p && !q) + 2 * int(!p || q) + 4 * int(!p && !q) + 8 * int(!p != q);"
      "float x = a[i + 16], y = b[i + 16];"
      "a[i] = !p || q ? x : y; b[i] = k == 0 ? x : y; b[i + 32] = !(p && q) ? x : float(!p);"));
   EXPECT_GT(code.count(Opcode::sel_b32), 0);
}

TEST(Select, ModifiersAndSaturatesFold)
{
   const Compiled code =
      run(compute("float x = min(a[i], 3) - b[i], y = -clamp(x - a[i + 16], 0, 1) + 0.75;"
                  "b[i] = max(-abs(y), x); a[i] = clamp(y + x, 0, 1);"));
   EXPECT_EQ(code.count(Opcode::absneg_f), 0);
   EXPECT_TRUE(code.mentions("(sat)"));
   EXPECT_GT(code.count(Opcode::mad_f32), 0);
}

TEST(Select, ConversionsFoldIntoWhatMakesTheValue)
{
   const Compiled code =
      run(compute("precise float16_t h = float16_t(a[i] * b[i]); b[i] = float(h * h);"
                  "int16_t s = int16_t(n[i] + 40000);"
                  "n[i] = int(s + s); n[i + 16] = int(uint16_t(s) >> 3);"));
   // Only a cov can round the product to the nearest half.
   EXPECT_EQ(code.statistics.conversions, 1U);
}

TEST(Select, AMultiplyAddOf24BitsWritesAFullRegister)
{
   const Compiled code = run(compute("b[i] = k[(n[i] & 1) * 3 + (i & 3)];",
                                     "const float k[9] = {1, 2, 3, 2, 4, 7, 1, 5, 9};"));
   EXPECT_EQ(code.count(Opcode::mad_s24), 1);
}

TEST(Select, TheSizeOfEachShapeOfImage)
{
   run(compute("n[0] = imageSize(p).x; n[1] = imageSize(q).x; n[2] = imageSize(q).y;"
               "n[3] = imageSize(r).z; n[4] = imageSize(s).z; n[5] = imageSize(u).y;",
               "layout(binding = 1, r32f) uniform image1D p;"
               "layout(binding = 2, r32f) uniform image1DArray q;"
               "layout(binding = 3, r32f) uniform image2DArray r;"
               "layout(binding = 4, r32f) uniform imageCubeArray s;"
               "layout(binding = 5, r32f) uniform imageCube u;"));
}

TEST(Registers, NoInputLiesInAGapOfAnother)
{
   const Compiled code =
      run({{Stage::Vertex,
            "#version 450\nlayout(location = 0) in vec4 a; layout(location = 1) in vec4 b;\n"
            "void main() { gl_Position = vec4(a.x, b.y, a.z, a.w); }"}});
   EXPECT_EQ(code.attributes.at(0).mask, 0xf);
   EXPECT_EQ(code.attributes.at(1).mask, 0x3);
   run(fragment("c = vec4(texture(t, v.xy).xw, texture(t, v.zw).z, gl_FragCoord.x);"));
}

TEST(Flow, DivergentArmsAndLoops)
{
   const Compiled code = run(compute("float s = a[i];"
                                     "for (int j = 0; j < (n[i] & 7); ++j) {"
                                     "   if (s > b[j]) { s -= sqrt(abs(s)); continue; }"
                                     "   if (s < -4) break;"
                                     "   for (int k = j; k < (n[k] & 3); ++k) s += b[k];"
                                     "} a[i] = s;"));
   EXPECT_EQ(code.statistics.loops, 2U);
   EXPECT_GE(code.branch_stack, 2U);
}

TEST(Flow, ALoopEndsInItsTest)
{
   const Compiled code = run(compute("float s = 0; int j = 0, trips = n[i] & 3;"
                                     "for (; j < trips; ++j) s += a[j]; b[i] = s + j;"));
   EXPECT_EQ(code.statistics.loops, 1U);
   EXPECT_EQ(code.count(Opcode::jump), 0);
   EXPECT_EQ(code.statistics.moves, 2U);
}

TEST(Flow, LoopWhoseFirstBlockIsEmpty)
{
   run(compute("int k = n[i] & 3; do { switch (k & 3) {"
               "case 0: a[i] += 1; default: break; case 2: case 3: break; } } while (--k >= 0);"));
}

TEST(Flow, PhisThatSwapAndRotate)
{
   run(compute("float x = a[i], y = b[i], z = 1, u = 2, v = 3;"
               "for (int j = n[i] & 7; j > 0; --j) {"
               "   float t = x; x = y; y = z; z = t; t = u; u = v; v = t; }"
               "a[i] = x + 2 * y + 4 * z; b[i] = u - v;"));
}

TEST(Flow, SwitchWithManyCasesFitsTheBranchStack)
{
   const Compiled code = run(compute("switch (n[i] + 20) {" +
                                     repeated(100, "case {0}: a[i] = b[{0}] + {0}; break;") + "}"));
   EXPECT_LE(code.branch_stack, 8U);
}

/// `count` cases that fall through, for the selectors from 0 up.
std::string falling_cases(int count)
{
   return "float s = a[i], t = 1; switch (n[i] + i * 23) {" +
          repeated(count, "case {0}: t += s; s = min(s, 9) * 0.5 + b[{0}];") + "} a[i] = s + t;";
}

TEST(Flow, ALongSwitchThatFallsThroughIsFlattened)
{
   EXPECT_GE(run(compute(falling_cases(20))).branch_stack, 19U);
   for (const int count : {63, 65, 400}) {
      const Compiled code = run(compute(falling_cases(count)));
      EXPECT_LE(code.branch_stack, 8U);
      EXPECT_LE(code.footprint, 8U);
   }
}

TEST(Flow, AFlattenedSwitchIsLeftInEveryWay)
{
   const Compiled code = run(
      compute("float s = 0; for (int j = 0; j < 3 + (n[i] & 1); ++j) { switch ((n[i + j] + i * 5) "
              "& 127) {" +
              repeated(80, "case {0}: s += a[{0}]; if (n[{0}] == i) continue; if (s > 40) break;"
                           "if (s < -40) {{ b[i] = {0}; return; }}") +
              "default: s -= 1; } s *= 0.5; } b[i] = s;"));
   EXPECT_LE(code.branch_stack, 10U);
}

TEST(Flow, DeepIfsAreFlattened)
{
   // Values, a loop, a descriptor and a vote all reach from one piece into another.
   const Compiled code =
      run(compute(repeated(70, "float x{0} = a[i + {0}]; if (i * 5 + (n[i] & 3) > {0}) {{") +
                  "for (int j = n[i] & 3; j > 0; --j) b[i] += x3;" +
                  repeated(70, "n[i + 16] += int(subgroupBallot(true).x); }}"
                               "else {{ n[i + 32] = {0}; }} b[i] = b[i] * 0.5 + a[{0}];") +
                  "b[i + 16] = x0;"));
   EXPECT_LE(code.branch_stack, 10U);
}

TEST(Flow, TheBranchStackLeavesRoomForAWorkgroupWithABarrier)
{
   const Sources sources = compute("barrier();" + falling_cases(40), "", 1024);
   EXPECT_LE(run(sources).branch_stack, 32U);
   EXPECT_LE(run(compute("barrier();" + falling_cases(20), "", 1024), 0, {.subgroup_size = 64})
                .branch_stack,
             16U);
}

TEST(Flow, ABranchOnWritableMemoryMayDiverge)
{
   const char* flag = "shared int flag;";
   EXPECT_EQ(run(compute("if (n[0] > 0) a[i] = 1;")).branch_stack, 1U);
   EXPECT_EQ(run(compute("if (i == 0) flag = n[i]; barrier(); if (flag > 0) a[i] = 1;", flag))
                .count(Opcode::br),
             2);
   const Compiled reader =
      run(fragment("c = v; int j = 0; do c *= v; while (++j < (k[j & 7] & 7));",
                   "layout(binding = 1) buffer In { int k[8]; };"));
   EXPECT_EQ(reader.branch_stack, 0U);
}

TEST(Flow, KilledInvocationsLeaveALoop)
{
   run(fragment("float s = v.x; if (s <= 0) discard;"
                "c = vec4(0); while (s < 50) { s += max(v.x, 0) * 8; c += v; }"));
}

TEST(Flow, ADerivativeStaysBeforeAnExit)
{
   run(fragment("float slope = dFdx(sin(sin(v.y))); vec4 texel = texture(t, sin(v.zw));"
                "if (v.x <= 0) discard;"
                "c = texel + slope; for (float s = 0; s < 50; s += abs(v.x) + 9) c *= v;"));
}

TEST(Flow, ConditionsRiseThroughBranches)
{
   run(compute("int k = n[i];" +
               repeated(6, "if (k == {0}) {{ a[i] = {0}; n[i] = {0} * k; }} else ") + "b[i] = k;"));
}

TEST(Flow, VotesAndBallots)
{
   const Compiled code = run(compute("bool p = a[i] > 0; int r = subgroupElect() ? 1 : 0;"
                                     "if (b[i] > 0) r += subgroupBroadcastFirst(n[i]);"
                                     "r += int(subgroupAny(p)) * 2 + int(subgroupAll(!p)) * 4;"
                                     "n[i] = r ^ int(subgroupBallot(p).x);"));
   EXPECT_EQ(code.count(Opcode::movmsk), 1);
}

TEST(Flow, ScansOverSomeLanes)
{
   const Compiled code =
      run(compute("if (n[i] % 3 != 0) {"
                  "   a[i] = subgroupExclusiveAdd(a[i]) + subgroupClusteredMin(b[i], 4);"
                  "   b[i] = subgroupAdd(b[i]);"
                  "   n[i] = subgroupInclusiveMax(n[i]) + subgroupClusteredAdd(n[i], 32); }",
                  "", 128));
   EXPECT_EQ(code.count(Opcode::brcst_active), 14);
}

TEST(Registers, SpillsOnlyWhatDoesNotFit)
{
   EXPECT_EQ(run(compute(crowd(150))).statistics.private_stores, 0U);
   const Compiled code = run(compute(crowd(250)));
   EXPECT_GE(code.statistics.private_stores, 250U - 192);
   EXPECT_LE(code.statistics.private_stores, 100U);
}

TEST(Registers, OnlyCodeOf16BitsKeepsDoubleWavesWhenFewFit)
{
   const auto wave_size = [](const char* type, int count) {
      return run(fragment(
                    fmt::format("precise {0} s = {0}(0);", type) +
                       repeated(count, fmt::format("{0} x{{0}} = {0}(texture(t, v.xy + {{0}}).x);"
                                                   "s += x{{0}};",
                                                   type)
                                          .c_str()) +
                       repeated(count, "s = s * s + x{0};") + "c = vec4(s);",
                    "#extension GL_EXT_shader_explicit_arithmetic_types : enable"))
         .wave_size;
   };
   EXPECT_EQ(wave_size("float", 4), 128U);
   EXPECT_EQ(wave_size("float", 60), 64U);
   EXPECT_EQ(wave_size("float16_t", 120), 128U);
}

TEST(Registers, BarrierKeepsTheWholeWorkgroupResident)
{
   const Compiled code = run(compute(crowd(40), "", 1024));
   EXPECT_LE(code.footprint, 8U);
   EXPECT_GT(code.statistics.private_stores, 0U);
}

TEST(Registers, LoopCarriesMoreThanFits)
{
   const Compiled code =
      run(compute(repeated(200, "float x{0} = a[{0}] + i;") +
                  "for (int j = n[i] & 3; j > 0; --j) { float t = 0;" +
                  repeated(200, "{{ float u = x{0}; x{0} = t + 1; t = u; }}") + "} float s = 0;" +
                  repeated(200, "s = s * 0.5 + x{0};") + "b[i] = s;"));
   EXPECT_GT(code.statistics.private_loads, 0U);
}

TEST(Registers, IndexedArray)
{
   const Compiled code =
      run(compute("float x[24]; for (int j = 0; j < 24; ++j) x[j] = a[i + j];"
                  "x[n[i] & 15] = 7; float first = x[3]; x[(n[i + 1] & 7) + 2] += 1;"
                  "b[i] = x[n[i + 2] & 15] + first * x[3];"));
   EXPECT_EQ(code.arrays.size(), 1U);
   EXPECT_EQ(code.private_bytes, 0U);
}

TEST(Registers, SharedMemoryAndAtomics)
{
   run(compute("s[i] = n[i]; if (i == 0) total = 0; barrier(); atomicAdd(total, s[15 - i]);"
               "a[i] = atomicCompSwap(n[i], s[i], 5); barrier(); b[i] = total;",
               "shared int s[16], total;"));
}

TEST(Registers, SampleBecomesTheColourWithoutMoves)
{
   const Compiled code = run(fragment("c = texture(t, v.xy * v.zw); c.a *= v.x;"));
   EXPECT_EQ(code.statistics.moves, 0U);
}

TEST(Registers, ValueInTwoRunsIsCopied)
{
   run(
      fragment("float x = v.x * v.y; c = texture(t, vec2(x, x)) + texture(t, vec2(v.z, x)).wzyx;"));
}

TEST(Registers, BroadcastColourIsMadeOnce)
{
   const Compiled code = run(fragment("c = vec4(1, 1, 0, 0);"), 0, {.broadcast_color = true});
   EXPECT_EQ(code.outputs.size(), 8U);
   EXPECT_EQ(code.statistics.moves, 4U);
}

TEST(Schedule, SamplesOverlap)
{
   const Compiled code = run(
      fragment("c = vec4(0);" + repeated(12, "c += texture(t, v.xy + v.zw * {0}.5) * 0.{0}1;")));
   EXPECT_LT(code.statistics.sy_stalls, 12U * 39 / 3);
}

TEST(Schedule, MovesLeaveTheRegistersToSamples)
{
   const Compiled code =
      run(fragment("c = vec4(0); float x = v.x;" +
                   repeated(15, "x = min(v.z, x + v.w); c = max(c, texture(t, vec2(x, v.y)));")));
   EXPECT_LE(code.statistics.sy_stalls, 160U);
}

TEST(Schedule, ALongShaderFreesItsVaryingsEarly)
{
   const Compiled code =
      run(fragment("vec4 p = v;" + repeated(10, "p = fract(p * p + {0});") + "c = p * w;",
                   "layout(location = 1) in vec4 w;"));
   EXPECT_LE(code.statistics.last_varying_fetch, code.statistics.instructions / 4);
}

TEST(Schedule, ChainOfAdditionsReadsItsAddendsLate)
{
   const Compiled code = run(fragment("precise float s = v.x * v.y;" +
                                      repeated(10, "s += v[{0} % 4];") + "c = vec4(s, v.yzw);"));
   EXPECT_LE(code.statistics.nops, 14U);
}

TEST(Constants, PreambleTakesUniformWork)
{
   const Compiled code = run(compute("b[i] = a[i] * sqrt(abs(u.x * u.y)) / (abs(u.z) + 1);",
                                     "layout(binding = 1) uniform U { vec4 u; };"));
   EXPECT_GT(code.statistics.preamble_instructions, 0U);
   EXPECT_EQ(code.statistics.by_category[4], 0U);
}

TEST(Constants, ArraysAreIndexedInTheFileWhileTheyFit)
{
   const char* body = "b[i] = dot(u[n[i] & 7], u[u.length() - 1 - (n[i + 1] & 7)]);";
   const Compiled near = run(compute(body, "layout(binding = 1) uniform U { vec4 u[200]; };"));
   EXPECT_TRUE(near.mentions("c<a0.x"));
   EXPECT_EQ(near.count(Opcode::ldc), 0);
   const Compiled far = run(compute("b[i] = u[n[i] * n[i] % 1000].y + u[3].x;",
                                    "layout(binding = 1) uniform U { vec4 u[1000]; };"));
   EXPECT_EQ(far.count(Opcode::ldc), 1);
}

TEST(Constants, TheStagesShareTheFile)
{
   const glsl::Program module = glsl::compile(Sources{
      {Stage::Vertex, "#version 450\nlayout(binding = 0) uniform U { vec4 a[280]; };"
                      "layout(location = 0) flat out int j;"
                      "void main() { gl_Position = a[j = gl_VertexIndex]; }"},
      {Stage::Fragment, "#version 450\nlayout(binding = 1) uniform V { vec4 b[280]; };"
                        "layout(location = 0) flat in int j; layout(location = 0) out vec4 c;"
                        "void main() { c = b[j]; }"}});
   Pipeline both = module.pipeline();
   both.layout = reflect_layout(both.stages).value.value();
   const auto length = [](const Pipeline& pipeline, Gpu gpu) {
      const CompiledPipeline compiled = compile(pipeline, {.gpu = gpu}).value.value();
      uint32_t total = 0;
      for (const Program& program : compiled.programs)
         total += program.binning ? 0 : program.const_length;
      return total;
   };
   EXPECT_EQ(length(both, Gpu::A630), 560U);
   EXPECT_LE(length(both, Gpu::A618), 512U);
   for (const StageSource& stage : both.stages)
      EXPECT_LE(length({{stage}, both.layout}, Gpu::A618), 256U);
}

TEST(Constants, ImmediatesBeyondTheFile)
{
   const Compiled code = run(compute("precise float s = a[i];" +
                                     repeated(1100, "s = min(s, {0}.25) + b[i];") + "a[i] = s;"));
   EXPECT_LE(code.const_length, 256U);
}

TEST(Textures, PlainSamplesArePrefetched)
{
   const Compiled code = run(fragment("c = texture(t, v.xy) * texture(t, v.zw).g;"));
   ASSERT_EQ(code.prefetches.size(), 2U);
   EXPECT_EQ(code.prefetches[0].mask ^ code.prefetches[1].mask, 0xd);
   EXPECT_EQ(code.count(Opcode::sam), 0);
   EXPECT_TRUE(code.mentions("(ei)r63.x"));
}

TEST(Textures, DescriptorsBeyondTheShortForm)
{
   const Compiled code = run(fragment("c = textureLod(many[11], v.xy, 0); if (v.z > 0)"
                                      "c += textureLod(sampler2D(image, other), v.yx, 1);"
                                      "else c -= textureLod(many[9], v.wz, 0);",
                                      "layout(binding = 1) uniform sampler2D many[12];"
                                      "layout(binding = 2) uniform texture2D image;"
                                      "layout(set = 1, binding = 0) uniform sampler other;"));
   EXPECT_EQ(code.count(Opcode::mova1), 3);
}

TEST(Textures, GradientsAndDerivatives)
{
   run(fragment("c = textureGradOffset(t, v.xy, v.zw, v.wz, ivec2(1, -1)) + dFdxFine(v * v);"));
   const Compiled code =
      run({{Stage::Vertex, "#version 450\nlayout(location = 0) in vec4 p;\n"
                           "layout(binding = 0) uniform sampler2D t;\n"
                           "void main() { gl_Position = textureGrad(t, p.xy, p.zw, p.wz); }"}});
   EXPECT_EQ(code.count(Opcode::samgp3), 1);
}

TEST(Textures, TheTextureUnitAppliesAMinimumLevel)
{
   const Compiled code = run(fragment(
      "c = textureClampARB(t, v.xy, v.z) + textureOffsetClampARB(t, v.yx, ivec2(1, -2), 1, v.w) +"
      "textureGradClampARB(t, v.xy, v.zw, v.wz, v.x);",
      "#extension GL_ARB_sparse_texture_clamp : require"));
   EXPECT_EQ(code.count(Opcode::getlod), 0);
   EXPECT_TRUE(code.prefetches.empty());
}

TEST(Select, TheLocalIndexOfEveryShapeOfWorkgroup)
{
   for (const char* shape :
        {"local_size_y = 3", "local_size_z = 5", "local_size_y = 2, local_size_z = 7"}) {
      for (const int width : {1, 6})
         run(compute("n[i] = int(gl_LocalInvocationID.y * 9 + gl_LocalInvocationID.z);",
                     fmt::format("layout({}) in;", shape), width));
   }
}

TEST(Binning, AgreesWhereThePositionIsLeftUnwritten)
{
   run({{Stage::Vertex,
         "#version 450\nlayout(location = 0) in vec4 p; layout(location = 1) in vec4 n;\n"
         "layout(location = 0) out vec4 v; layout(binding = 0) uniform sampler2D t;\n"
         "void main() { v = n * p.wzyx + n.x;"
         "   if (p.x > 1) gl_Position = textureLod(t, p.xy, 0);"
         "   else if (p.x < -1) gl_Position = textureLod(t, p.zw, 0); }"}});
}

TEST(Binning, KeepsOnlyThePosition)
{
   const Sources vertex = {
      {Stage::Vertex,
       "#version 450\nlayout(location = 0) in vec4 n; layout(location = 1) in vec2 p;\n"
       "layout(location = 0) out vec4 v; layout(binding = 0) uniform U { mat4 m; };\n"
       "void main() { v = normalize(inverse(m) * n); gl_Position = vec4(p, m[0].x, 1); }"}};
   const Compiled binning = run(vertex, 1);
   EXPECT_TRUE(binning.binning);
   EXPECT_EQ(binning.outputs.size(), 1U);
   EXPECT_LE(binning.statistics.instructions, 5U);
   EXPECT_EQ(binning.statistics.preamble_instructions, 0U);
}

std::string refusal_of(const Sources& sources)
{
   const glsl::Program module = glsl::compile(sources);
   Pipeline pipeline = module.pipeline();
   pipeline.layout = reflect_layout(pipeline.stages).value.value();
   const Result<CompiledPipeline> result = compile(pipeline);
   return result.value ? "" : result.diagnostics.at(0).message;
}

TEST(Limits, ValuesThatLiveAcrossTooManyBlocks)
{
   const std::string body = repeated(1000, "float x{0} = a[(i + {0}) & 1023];") +
                            repeated(2500, "if (n[i] > {0}) a[i] = {0};") +
                            repeated(1000, "n[i] += int(x{0});");
   EXPECT_NE(refusal_of(compute(body)).find("too large"), std::string::npos);
}

TEST(Limits, TheBranchStack)
{
   const auto loops = [](int depth, const std::string& start, int size) {
      return refusal_of(compute(start + repeated(depth, "do {{ n[i] += {0};") +
                                   repeated(depth, "}} while (a[i + {0}] > n[i]); n[i] *= 3;"),
                                "", size));
   };
   EXPECT_EQ(loops(64, "", 16), "");
   EXPECT_NE(loops(65, "", 16).find("waiting at 65 places"), std::string::npos);
   EXPECT_EQ(loops(32, "barrier();", 1024), "");
   EXPECT_NE(loops(33, "barrier();", 1024).find("allows 32 in a workgroup"), std::string::npos);
}

TEST(Limits, PrivateMemory)
{
   const auto with_words = [](int words) {
      return refusal_of(compute(fmt::format("float x[{}]; x[n[i]] = 1; a[i] = x[i];", words)));
   };
   EXPECT_EQ(with_words(32640), "");
   EXPECT_NE(with_words(32641).find("private memory"), std::string::npos);
}

} // namespace
} // namespace halfpipe::adreno
