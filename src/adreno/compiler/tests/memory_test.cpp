// The instructions that bytes and 64-bit atomics become. Each shader that compiles is executed too.

#include "adreno/compiler/tests/shaders.h"
#include "pipeline/tests/glsl_pipeline.h"

namespace halfpipe::adreno {
namespace {

pipeline::GlslPipeline with_buffers(const std::string& body)
{
   return {{Stage::Compute, R"(
      #extension GL_EXT_buffer_reference : require
      #extension GL_EXT_integer_dot_product : require
      #extension GL_EXT_shader_8bit_storage : require
      #extension GL_EXT_shader_atomic_int64 : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(local_size_x = 16) in;
      layout(buffer_reference) buffer Far { uint64_t wide; uint8_t bytes[]; };
      layout(binding = 0) buffer Words { uint words[16]; uint64_t wide; Far far; };
      layout(binding = 1) buffer Bytes { uint8_t bytes[]; };
      layout(binding = 2) buffer Quads { u8vec4 quads[]; };
      layout(binding = 3) buffer Vectors { uvec4 vectors[48]; };
      shared uint64_t wide_shared;
      void main() { uint i = gl_LocalInvocationIndex; )" +
                               body + "}"}};
}

Compiled run_on(Gpu gpu, const std::string& body)
{
   const pipeline::GlslPipeline pipeline = with_buffers(body);
   expect_agreement(pipeline, {.gpu = gpu});
   return {compile(pipeline, {.gpu = gpu}).value.value().programs.at(0),
           isa::gpu_info(gpu).generation};
}

void expect_refusal(Gpu gpu, const std::string& body, const char* reason)
{
   const auto result = compile(with_buffers(body), {.gpu = gpu});
   ASSERT_FALSE(result.value);
   EXPECT_PRED_FORMAT2(testing::IsSubstring, reason, result.diagnostics.at(0).message);
}

int loads(const Compiled& code)
{
   return code.count(Opcode::ldib_b) + code.count(Opcode::isam);
}

TEST(Bytes, AlignedOnesShareALoad)
{
   for (const Gpu gpu : {Gpu::A630, Gpu::A660, Gpu::A750}) {
      EXPECT_EQ(loads(run_on(gpu, "uvec4 q = uvec4(quads[i]); words[i] = q.x * q.y - q.z * q.w;")),
                1);
      EXPECT_EQ(loads(run_on(gpu, "uint sum = 0;"
                                  "for (uint j = 0; j < 8; ++j) sum = 3 * sum + bytes[8 * i + j];"
                                  "words[i] = sum;")),
                1);
   }
}

TEST(Bytes, OnlyAPartOfAnElementTakesAtomics)
{
   const auto atomics = [](Gpu gpu, const std::string& body) {
      return run_on(gpu, body).count(Opcode::atomic_b_and);
   };
   const std::string pair = "bytes[2 * i] = uint8_t(i); bytes[2 * i + 1] = uint8_t(~i);";
   EXPECT_EQ(atomics(Gpu::A630, "quads[i] = u8vec4(i, 200, ~i, 3);"), 0);
   EXPECT_EQ(atomics(Gpu::A630, pair), 1);
   EXPECT_EQ(atomics(Gpu::A660, pair), 0);
   EXPECT_EQ(atomics(Gpu::A660, "bytes[i] = uint8_t(~i);"), 1);
   EXPECT_EQ(atomics(Gpu::A750, "bytes[i] = uint8_t(~i);"), 0);
   EXPECT_EQ(atomics(Gpu::A630, "far.bytes[i] = uint8_t(~i);"), 0);
}

TEST(Bytes, OnlyTheA750CanCountThem)
{
   const std::string length = "words[i] = bytes.length();";
   run_on(Gpu::A750, length);
   expect_refusal(Gpu::A660, length, "the length of an array with a stride of 1");
}

TEST(Bytes, TheirDotProductsAreNotMergedIntoARepeat)
{
   const std::string sums = "uvec4 p = vectors[i], q = vectors[i + 16], r = vectors[i + 32];" +
                            repeated(4, "r[{0}] += dotPacked4x8EXT(p[{0}], q[{0}]);") +
                            "vectors[i] = r;";
   EXPECT_EQ(run_on(Gpu::A650, sums).count(Opcode::dp2acc), 8);
   EXPECT_EQ(run_on(Gpu::A750, sums).count(Opcode::dp4acc), 4);
}

TEST(WideAtomics, OnlyExchangesNeedNoLoop)
{
   const Compiled exchange =
      run_on(Gpu::A740, "words[i] = uint(atomicExchange(far.wide, i) >> 8);");
   EXPECT_EQ(exchange.count(Opcode::atomic_g_xchg), 1);
   EXPECT_EQ(exchange.statistics.loops, 0U);
   const Compiled sum = run_on(Gpu::A740, "words[i] = uint(atomicAdd(far.wide, ~i) >> 8);");
   EXPECT_EQ(sum.count(Opcode::atomic_g_cmpxchg), 1);
   EXPECT_EQ(sum.statistics.loops, 1U);
}

TEST(WideAtomics, AreRefusedWhereTheHardwareHasNone)
{
   expect_refusal(Gpu::A730, "atomicAdd(wide, 1);", "64-bit atomics, which the Adreno 730");
   expect_refusal(Gpu::A750, "atomicAdd(wide_shared, 1);", "64-bit atomics on shared memory");
}

} // namespace
} // namespace halfpipe::adreno
