// What the backend does differently from one GPU to the next. Each shader is executed too.

#include "adreno/compiler/tests/shaders.h"

namespace halfpipe::adreno {
namespace {

Compiled run_on(Gpu gpu, const Sources& sources, size_t program = 0)
{
   const glsl::Program module = glsl::compile(sources);
   Pipeline pipeline = module.pipeline();
   pipeline.layout = reflect_layout(pipeline.stages).value.value();
   expect_agreement(pipeline, {.gpu = gpu});
   return {compile(pipeline, {.gpu = gpu}).value.value().programs.at(program),
           isa::gpu_info(gpu).generation};
}

TEST(Gpus, The7xxWaitsASlotLess)
{
   const Sources chain = compute("precise float x = a[i]; b[i] = floor(floor(x * x) * x) * x;");
   EXPECT_EQ(run_on(Gpu::A690, chain).code, run_on(Gpu::A660, chain).code);
   EXPECT_LE(run_on(Gpu::A740, chain).statistics.nops + 5,
             run_on(Gpu::A660, chain).statistics.nops);
}

/// The simulator has one memory, so only the code can show this.
TEST(Gpus, OnlyAnAcquireFromOtherWorkgroupsInvalidatesTheCache)
{
   const auto invalidations = [](Gpu gpu, const std::string& barrier) {
      return run_on(gpu, compute("a[i] = 1;" + barrier + "b[i] = a[i];")).count(Opcode::ccinv);
   };
   EXPECT_EQ(invalidations(Gpu::A740, "memoryBarrierBuffer();"), 1);
   EXPECT_EQ(invalidations(Gpu::A740, "groupMemoryBarrier();"), 0);
   EXPECT_EQ(invalidations(Gpu::A740, "barrier();"), 0);
   EXPECT_EQ(invalidations(Gpu::A660, "memoryBarrierBuffer();"), 0);
}

TEST(Gpus, A1HoldsTheSamplerOnThe7xx)
{
   const Sources far = fragment("c = texture(sampler2D(images[17], samplers[20]), v.xy * 2);",
                                "layout(set = 1, binding = 0) uniform texture2D images[18];"
                                "layout(set = 2, binding = 0) uniform sampler samplers[21];");
   EXPECT_TRUE(run_on(Gpu::A660, far).mentions("s#20, a1.x"));
   EXPECT_TRUE(run_on(Gpu::A740, far).mentions("t#17, a1.x"));
}

TEST(Gpus, TheA750sPreambleLoadsTheConstants)
{
   const Sources all_kinds =
      compute("const float table[20] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, "
              "18, 19, 20};"
              "b[i] = a[i] * 1.234 + pushed.y * far[300].x + table[n[i] & 15] + u[299].one + "
              "gl_NumWorkGroups.x;",
              "layout(push_constant) uniform P { vec4 skipped[5]; vec4 pushed; };"
              "layout(binding = 1) uniform U { vec4 far[301]; };"
              "layout(binding = 2) uniform V { float one; } u[300];");
   const Compiled code = run_on(Gpu::A750, all_kinds);
   EXPECT_TRUE(code.constant_loads.empty());
   EXPECT_EQ(code.count(Opcode::stsc), 1);
   EXPECT_GE(code.count(Opcode::ldc_k), 4);
   EXPECT_GE(run_on(Gpu::A740, all_kinds).constant_loads.size(), 5U);
}

TEST(Gpus, TheDriverStillLoadsTheValuesOfAnIndirectDraw)
{
   const Sources vertex = {
      {Stage::Vertex,
       "#version 450\nvoid main() { gl_Position = vec4(gl_InstanceIndex * 1.234); }"}};
   const Compiled code = run_on(Gpu::A750, vertex);
   ASSERT_EQ(code.constant_loads.size(), 1U);
   EXPECT_EQ(code.constant_loads[0].source, ConstantLoad::Source::DriverValues);
}

TEST(Gpus, AShuffleWithAUniformIndexOrDistanceIsOneInstruction)
{
   const std::string declarations = "layout(push_constant) uniform P { uint pushed; };";
   const Sources broadcast = compute("b[i] = subgroupBroadcast(a[i], 5);", "", 64);
   EXPECT_EQ(run_on(Gpu::A630, broadcast).count(Opcode::movs), 0);
   const Sources shuffles =
      compute("uint d = pushed & 15; float x = a[i];"
              "b[i] = subgroupShuffle(x, d) + subgroupShuffleXor(float16_t(x), d);"
              "x = subgroupShuffleUp(x, d) + subgroupShuffleDown(x, 2);"
              "a[i] = i >= 16 && i < 62 ? x : 0;",
              declarations, 64);
   for (const Gpu gpu : {Gpu::A660, Gpu::A750}) {
      EXPECT_EQ(run_on(gpu, broadcast).count(Opcode::movs), 1);
      const Compiled code = run_on(gpu, shuffles);
      for (const Opcode op : {Opcode::movs, Opcode::shfl_xor, Opcode::shfl_rup, Opcode::shfl_rdown})
         EXPECT_EQ(code.count(op), 1);
      EXPECT_EQ(code.count(Opcode::bany), 0);
   }
}

TEST(Gpus, FloatsAreCombinedInOneOrderWhicheverInvocationsAreActive)
{
   const std::string sums = "b[i] = subgroupAdd(a[i]); a[i] = subgroupExclusiveAdd(a[i]);";
   for (const Gpu gpu : {Gpu::A660, Gpu::A750}) {
      const Compiled full = run_on(gpu, compute(sums, "", 256));
      EXPECT_EQ(full.count(Opcode::brcst_active) + full.count(Opcode::movmsk), 0);
      run_on(gpu, compute(sums, "", 200));
      run_on(gpu, compute("if ((n[i] & 3) == 0 || i / 16 == 2) return;" + sums, "", 128));
   }
}

TEST(Gpus, ASampleTakesAnAliasOnlyForAValueThatCannotBeInPlace)
{
   const Sources once = fragment("c = texture(t, v.xy * v.zw);");
   EXPECT_EQ(run_on(Gpu::A740, once).count(Opcode::alias_tex), 0);

   const Sources twice = fragment("vec3 p = v.xyz * v.w; c = texture(t, p.xy) + texture(t, p.xz);");
   EXPECT_EQ(run_on(Gpu::A660, twice).statistics.moves, 1U);
   const Compiled aliased = run_on(Gpu::A740, twice);
   EXPECT_EQ(aliased.statistics.moves, 0U);
   EXPECT_EQ(aliased.count(Opcode::alias_tex), 1);
}

TEST(Gpus, AnAliasWaitsAfterABarrier)
{
   const Sources sources = compute("s[i] = a[i]; barrier(); float x = s[15 - i]; barrier();"
                                   "b[i] = textureGather(t, vec2(x)).x;",
                                   "layout(binding = 1) uniform sampler2D t; shared float s[16];");
   EXPECT_TRUE(run_on(Gpu::A750, sources).mentions("(sy)(ss)alias.tex"));
}

/// Somewhere among these, a group would lie across two cache lines without padding.
TEST(Gpus, AliasesShareACacheLineWithTheirSample)
{
   std::string body = "vec3 p = v.xyz * v.w; c = vec4(0);";
   for (int i = 0; i < 16; ++i) {
      body += fmt::format("c += textureLod(t, vec2(p[{}], p[{}]), p[{}]); p.z += c.x;", i % 3,
                          i / 3 % 3, i % 2);
   }
   EXPECT_GE(run_on(Gpu::A750, fragment(body)).count(Opcode::alias_tex), 10);
}

TEST(Gpus, TheA750AliasesAColourThatIsTheSameForTheWholeDraw)
{
   const Sources partly = fragment("c = vec4(v.x * v.y, k, sqrt(k), 1);",
                                   "layout(binding = 1) uniform U { float k; };");
   EXPECT_EQ(run_on(Gpu::A740, partly).aliased_colors, 0U);
   const Compiled code = run_on(Gpu::A750, partly);
   EXPECT_EQ(code.aliased_colors, 0b1110U);
   EXPECT_EQ(code.outputs.at(0).mask, 0xf);
   EXPECT_EQ(run_on(Gpu::A750, fragment("c = vec4(0, 0.5, 1, 1);")).aliased_colors, 0xfU);
}

TEST(Gpus, APreambleIsEarlyIfTheScalarAluCanRunIt)
{
   const char* uniforms = "layout(binding = 1) uniform U { mat4 m; ivec2 k; };";
   const Sources arithmetic = fragment("c = m * m * v * sqrt(m[0].x) + k.x * k.y;", uniforms);
   const Sources sample = fragment("c = v * textureLod(t, m[0].xy, 0);", uniforms);
   EXPECT_FALSE(run_on(Gpu::A630, arithmetic).early_preamble);
   EXPECT_FALSE(run_on(Gpu::A660, arithmetic).early_preamble);
   for (const Gpu gpu : {Gpu::A650, Gpu::A740, Gpu::A750}) {
      EXPECT_TRUE(run_on(gpu, arithmetic).early_preamble);
      EXPECT_FALSE(run_on(gpu, sample).early_preamble);
   }
}

TEST(Gpus, The7xxPrefetchesDescriptorsThatAreSureToBeValid)
{
   const auto prefetches = [](Gpu gpu, const char* body) {
      const Compiled code =
         run_on(gpu, compute(body, "layout(binding = 1) buffer Rare { float rare; };"));
      return code.count(Opcode::resinfo_b);
   };
   EXPECT_EQ(prefetches(Gpu::A660, "b[i] = a[i] + rare;"), 0);
   EXPECT_EQ(prefetches(Gpu::A740, "b[i] = a[i] + rare;"), 2);
   EXPECT_EQ(prefetches(Gpu::A740, "if (a[i] > 0) b[i] = rare;"), 1);
   EXPECT_TRUE(run_on(Gpu::A740, fragment("c = texture(t, v.xy * 2);")).mentions("(xyzw)r63.x"));
}

TEST(Gpus, Errata)
{
   const Sources flat = fragment("c = vec4(f);", "layout(location = 1) flat in float f;");
   EXPECT_EQ(run_on(Gpu::A660, flat).count(Opcode::bary_f), 0);
   EXPECT_TRUE(run_on(Gpu::A740, flat).mentions("bary.f (ei)r63.x"));
   EXPECT_EQ(run_on(Gpu::A740, flat).const_length, 4U);

   const Sources early_return = compute("if (n[i] > 0) return; b[i] = sin(a[i]);");
   EXPECT_EQ(run_on(Gpu::A730, early_return).count(Opcode::lock), 1);
   EXPECT_EQ(run_on(Gpu::A740, early_return).count(Opcode::lock), 0);

   const Sources depth =
      fragment("gl_FragDepth = z;", "layout(binding = 1) uniform U { float z; };");
   EXPECT_EQ(run_on(Gpu::A750, depth).count(Opcode::mov),
             run_on(Gpu::A740, depth).count(Opcode::mov) + 1);
}

TEST(Gpus, The7xxHasEightSets)
{
   const Sources sets =
      compute("b[i] = four + seven;", "layout(set = 4, binding = 0) buffer F { float four; };"
                                      "layout(set = 7, binding = 0) uniform S { float seven; };");
   run_on(Gpu::A750, sets);

   const glsl::Program module = glsl::compile(sets);
   Pipeline pipeline = module.pipeline();
   pipeline.layout = reflect_layout(pipeline.stages).value.value();
   EXPECT_EQ(compile(pipeline).diagnostics.at(0).message,
             "descriptor set 4: the Adreno 660 has sets 0 to 3");

   pipeline.layout.bindings.at(0).type = DescriptorType::DynamicStorageBuffer;
   expect_agreement(pipeline, {.gpu = Gpu::A740});
   EXPECT_EQ(compile(pipeline, {.gpu = Gpu::A740}).value.value().descriptors.at(0).table, 5U);
   for (const uint32_t set : {5, 6})
      pipeline.layout.bindings.push_back({.set = set});
   EXPECT_TRUE(compile(pipeline, {.gpu = Gpu::A740}).diagnostics.at(0).unsupported);
}

} // namespace
} // namespace halfpipe::adreno
