// Shaders that need nearly all the registers, or more: tiled products, arrays and large preambles.
// Each is executed too.

#include "adreno/compiler/tests/shaders.h"
#include "pipeline/tests/glsl_pipeline.h"

namespace halfpipe::adreno {
namespace {

Compiled run_on(Gpu gpu, const Sources& sources)
{
   const pipeline::GlslPipeline pipeline(sources);
   expect_agreement(pipeline, {.gpu = gpu});
   return {compile(pipeline, {.gpu = gpu}).value.value().programs.at(0),
           isa::gpu_info(gpu).generation};
}

/// A loop that adds `term` to each of `count` sums of a type. `{0}` is the number of the sum.
std::string sums(const char* type, int count, const std::string& before, const char* term)
{
   return fmt::format("{} first = {}(0)", type, type) + repeated(count, ", x{0} = first") + ";" +
          "for (int j = n[i] & 3; j > 0; --j) {" + before + repeated(count, term) + "}" +
          repeated(count, "b[i + 16 * ({0} % 64)] = x{0}; if (n[{0}] == 77) n[i] = 0;");
}

/// Eight by sixteen sums of a type. An iteration has two tiles, and goes over each twice.
Sources tiled_product(const char* type, const std::string& vector)
{
   std::string tile = repeated(8, "vector r{0} = s[j + {0} + 8 * k];") +
                      repeated(16, "vector c{0} = s[i + {0} + 16 * k];");
   for (const char* part : {"xy", "zw"}) {
      for (int sum = 0; sum < 128; ++sum) {
         tile += fmt::format("x{0} = fma(r{1}.{3}, c{2}.{3}, fma(r{1}.{4}, c{2}.{4}, x{0}));", sum,
                             sum % 8, sum / 8, part[0], part[1]);
      }
   }
   return compute("for (int k = 0; k < 3; ++k) s[i + 16 * k] = vector(a[i + k]); barrier();" +
                     sums(type, 128, "{ int k = 0;" + tile + "}{ int k = 1;" + tile + "}", ""),
                  "#define vector " + vector + "\nshared vector s[48];");
}

TEST(Pressure, ATiledProductFits)
{
   EXPECT_EQ(run_on(Gpu::A750, tiled_product("float", "vec4")).private_bytes, 0U);
   EXPECT_EQ(run_on(Gpu::A750, tiled_product("float16_t", "f16vec4")).private_bytes, 0U);
}

TEST(Pressure, HalvesSpillOnlyPastTheirOwnLimit)
{
   const Compiled code =
      run_on(Gpu::A750, compute(sums("float16_t", 200, "float16_t t = float16_t(a[j]);",
                                     "x{0} = max(x{0} * t, float16_t({0}));")));
   EXPECT_GT(code.statistics.private_stores, 0U);
   EXPECT_LE(code.private_bytes, 30U * 4);
}

TEST(Pressure, ASpilledSumKeepsOneSlot)
{
   const Compiled code = run_on(
      Gpu::A660, compute(sums("float", 220, "float t = a[j];", "x{0} = max(x{0} * t, {0});")));
   EXPECT_GT(code.statistics.private_stores, 0U);
   EXPECT_LE(code.private_bytes, 50U * 4);
}

/// The same 256 floats are wanted twice, and the second time depends on the first.
Sources read_twice(const std::string& qualifier, const std::string& between = "")
{
   return compute("barrier(); vec4 s = vec4(0);" +
                     repeated(64, "vec4 x{0} = r[i + {0}]; s = max(s, x{0});") + between +
                     repeated(64, "s = min(s.yzwx, x{0} + s);") + "b[i] = s.x + s.y + s.z + s.w;",
                  "layout(binding = 1) " + qualifier + " buffer R { vec4 r[80]; };");
}

TEST(Pressure, ALoadIsRepeatedRatherThanSpilled)
{
   for (const Gpu gpu : {Gpu::A660, Gpu::A750}) {
      EXPECT_EQ(run_on(gpu, read_twice("readonly")).private_bytes, 0U);
      EXPECT_EQ(run_on(gpu, read_twice("readonly restrict")).private_bytes, 0U);
   }
}

TEST(Pressure, ALoadIsNotRepeatedIfItsDataMayHaveChanged)
{
   const std::string store = "a[i] = s.x + s.y + s.z + s.w; s = vec4(a[i + 512]);";
   const Compiled code = run_on(Gpu::A750, read_twice("readonly", store));
   const std::string listing = isa::disassemble(code.code, code.generation);
   const std::string after_store = listing.substr(listing.find("stib"));
   EXPECT_EQ(after_store.find("ldib"), after_store.rfind("ldib")) << "only `a` is read there";
   EXPECT_EQ(run_on(Gpu::A750, read_twice("readonly coherent")).count(Opcode::ldib_b), 64);
}

/// Fills a local array of 48 floats, and reads it at a computed index.
constexpr const char* use_of_array =
   "{{ float x[48]; for (int j = 0; j < 48; ++j) x[j] = a[j + {0}];"
   "x[n[i] & 31] = 1; b[i] += x[n[i + 1] & 31]; }}";

TEST(Arrays, ThoseThatDoNotOverlapShareRegisters)
{
   const Compiled code = run_on(Gpu::A660, compute("if (n[i] > 0) {" + repeated(3, use_of_array) +
                                                   "} else {" + repeated(3, use_of_array) + "}"));
   ASSERT_EQ(code.arrays.size(), 1U) << "those that share registers are declared as one";
   EXPECT_GE(code.arrays[0].length, 48U);
   EXPECT_EQ(code.private_bytes, 0U);
   EXPECT_LE(code.footprint, 24U);
}

TEST(Arrays, OneLivesThroughTheLoopsAndArmsThatUseIt)
{
   const Compiled code =
      run_on(Gpu::A660, compute("float y[24]; for (int j = 0; j < 24; ++j) y[j] = a[j + i];"
                                "for (int k = 0; k < (n[i] & 3) + 2; ++k) {"
                                "if (n[k] > 0) y[n[k + i] & 15] += 1; else if (y[n[k] & 15] > 0.9) "
                                "{ b[i] = y[k]; return; }" +
                                repeated(1, use_of_array) + "a[i + 512] = y[k + 3];" +
                                repeated(1, use_of_array) + "}"));
   EXPECT_EQ(code.arrays.size(), 2U);
}

TEST(Arrays, NestedLoopsThatIndexOneAreUnrolled)
{
   const Compiled code = run_on(
      Gpu::A660,
      compute(
         "float x[96]; for (int j = 0; j < 4; ++j) for (int k = 0; k < 24; ++k)"
         "x[j * 24 + k] = sin(a[i + j * 32 + k]) * a[k] + a[j];"
         "for (int j = 0; j < 24; ++j) b[i + 16 * j] = x[j] + x[j + 24] * x[j + 48] + x[95 - j];"));
   EXPECT_EQ(code.private_bytes, 0U);
}

/// The body is one multiplication, by what `statements` leave in `s`.
void expect_free_preamble(const std::string& statements)
{
   const std::string uniforms = "layout(binding = 1) uniform U { vec4 u[500]; };";
   for (const Gpu gpu : {Gpu::A630, Gpu::A660, Gpu::A750}) {
      const Compiled small = run_on(gpu, fragment("c = v * u[0];", uniforms));
      const Compiled large =
         run_on(gpu, fragment("vec4 s = vec4(0);" + statements + "c = v * s;", uniforms));
      EXPECT_EQ(large.statistics.instructions, small.statistics.instructions);
      EXPECT_EQ(large.statistics.waves, small.statistics.waves);
      EXPECT_EQ(large.wave_size, small.wave_size);
      EXPECT_EQ(large.private_bytes, 0U);
   }
}

TEST(LargePreamble, ASumCostsTheBodyNothing)
{
   expect_free_preamble(repeated(500, "s += u[{0}];"));
}

TEST(LargePreamble, NorDoUniformsThatAreReadTwice)
{
   expect_free_preamble(repeated(500, "s += u[{0}] * u[({0} * 7 + 3) % 500];"));
}

TEST(LargePreamble, NorDoResultsThatAreUsedTwice)
{
   expect_free_preamble(repeated(60, "vec4 x{0} = exp2(u[{0}]); s += x{0};") +
                        repeated(60, "s = max(s * 0.5, x{0});"));
}

} // namespace
} // namespace halfpipe::adreno
