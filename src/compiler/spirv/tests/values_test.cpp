// What modules compute.

#include "compiler/glsl/assemble.h"
#include "compiler/spirv/tests/harness.h"
#include "util/format.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace halfpipe::spirv::tests {
namespace {

using pipeline::Fidelity;

Words compute(const std::string& source)
{
   return from_glsl(Stage::Compute, "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                                    "layout(binding = 0) buffer Data { uint data[]; };\n"
                                    "#define ID gl_WorkGroupID.x\n" +
                                       source);
}

/// Blocks that mix their number into two values, which they pass on through phis, and branch
/// anywhere by the bits of one.
class RandomGraph {
public:
   explicit RandomGraph(uint32_t seed) : random_(seed), targets_(2 + seed % 11)
   {
      for (uint32_t block = 0; block + 1 < targets_.size(); ++block) {
         for (uint32_t count = 1 + random_() % 4; count-- > 0;)
            targets_[block].push_back(random_() % 3 ? 1 + random_() % (targets_.size() - 1)
                                                    : block + 1);
      }
   }

   /// Nothing if it takes too long.
   std::optional<uint32_t> result(uint32_t x) const
   {
      uint32_t y = 0;
      for (uint32_t block = 0, steps = 0; steps < 100; ++steps) {
         const uint32_t next = (x ^ y) * multiplier + block;
         y = std::exchange(x, next);
         if (targets_[block].empty())
            return x;
         block = targets_[block][(x >> 20) % targets_[block].size()];
      }
      return std::nullopt;
   }

   Words kernel() const
   {
      std::string text = fmt::format(R"(
         OpCapability Kernel
         OpCapability Addresses
         OpMemoryModel Physical64 OpenCL
         OpEntryPoint Kernel %main "main"
         %void = OpTypeVoid
         %bool = OpTypeBool
         %uint = OpTypeInt 32 0
         %pointer = OpTypePointer CrossWorkgroup %uint
         %fn = OpTypeFunction %void %pointer
         %multiplier = OpConstant %uint {}
      )",
                                     multiplier);
      for (uint32_t i = 0; i <= 20; ++i)
         text += fmt::format("%c{0} = OpConstant %uint {0}\n", i);
      text += "%main = OpFunction %void None %fn\n%data = OpFunctionParameter %pointer\n";
      for (uint32_t block = 0; block < targets_.size(); ++block)
         text += start(block) + body(block) + terminator(block);
      return glsl::assemble_spirv(text + "OpFunctionEnd", "graph.spvasm");
   }

private:
   static constexpr uint32_t multiplier = 2654435761;

   std::string start(uint32_t block) const
   {
      if (block == 0)
         return "%b0 = OpLabel\n%x0 = OpLoad %uint %data\n%y0 = OpCopyObject %uint %c0\n";
      std::string xs;
      std::string ys;
      for (uint32_t from = 0; from < targets_.size(); ++from) {
         if (std::ranges::count(targets_[from], block)) {
            xs += fmt::format(" %next{0} %b{0}", from);
            ys += fmt::format(" %x{0} %b{0}", from);
         }
      }
      return fmt::format("%b{0} = OpLabel\n%x{0} = OpPhi %uint{1}\n%y{0} = OpPhi %uint{2}\n", block,
                         xs, ys);
   }

   std::string body(uint32_t block) const
   {
      return fmt::format(R"(
         %mixed{0} = OpBitwiseXor %uint %x{0} %y{0}
         %scaled{0} = OpIMul %uint %mixed{0} %multiplier
         %next{0} = OpIAdd %uint %scaled{0} %c{0}
         %high{0} = OpShiftRightLogical %uint %next{0} %c20
         %way{0} = OpUMod %uint %high{0} %c{1}
         %first{0} = OpIEqual %bool %way{0} %c0
      )",
                         block, std::max<size_t>(targets_[block].size(), 1));
   }

   std::string terminator(uint32_t block) const
   {
      const Words& to = targets_[block];
      if (to.empty())
         return fmt::format("OpStore %data %next{}\nOpReturn\n", block);
      if (to.size() == 1)
         return fmt::format("OpBranch %b{}\n", to[0]);
      if (to.size() == 2)
         return fmt::format("OpBranchConditional %first{} %b{} %b{}\n", block, to[0], to[1]);
      std::string text = fmt::format("OpSwitch %way{} %b{}", block, to[0]);
      for (size_t i = 1; i < to.size(); ++i)
         text += fmt::format(" {} %b{}", i, to[i]);
      return text + "\n";
   }

   std::mt19937 random_;
   std::vector<Words> targets_;
};

TEST(ControlFlow, AnyGraphKeepsItsMeaning)
{
   unsigned runs = 0;
   for (uint32_t seed = 0; seed < 600; ++seed) {
      const RandomGraph graph(seed);
      const Words module = graph.kernel();
      EXPECT_EQ(refusal(module), "") << "seed " << seed;
      for (const uint32_t input : {1, 2, 3}) {
         if (const std::optional<uint32_t> expected = graph.result(input)) {
            for (const Fidelity fidelity : {Fidelity::Reference, Fidelity::Fast}) {
               Words result;
               ASSERT_NO_THROW(result = run({Stage::Compute, module}, {input}, 1, fidelity))
                  << "seed " << seed << ", fidelity " << static_cast<int>(fidelity);
               ASSERT_EQ(result, Words{*expected})
                  << "seed " << seed << ", fidelity " << static_cast<int>(fidelity);
            }
            ++runs;
         }
      }
   }
   EXPECT_GT(runs, 1000);
}

TEST(ControlFlow, FallThroughContinueAndReturn)
{
   const Words module = compute(R"(
      uint walk(uint x) {
         uint sum = 0;
         for (uint i = 0; i < 4; ++i) {
            switch (x + i) {
            case 1: sum += 1;
            default: sum += 10; break;
            case 2: continue;
            case 3: case 4: sum += 100; if (x == 3) break;
            case 5: sum += 1000; break;
            case 7: return sum;
            }
            sum += 10000;
         }
         do { sum *= 2; } while (false);
         return sum;
      }
      void main() { data[ID] = walk(data[ID]); })");
   EXPECT_EQ(run({Stage::Compute, module}, {0, 3, 5, 7}, 4), (Words{62242, 82420, 21010, 0}));
}

TEST(ControlFlow, PhisOfALoopReadEachOtherAtOnce)
{
   const Words module = from_assembly(R"(
      %at = OpAccessChain %word_ptr %words %c0
      %count = OpLoad %uint %at
      OpBranch %loop
      %loop = OpLabel
      %a = OpPhi %uint %c1 %entry %b %loop
      %b = OpPhi %uint %c2 %entry %a %loop
      %i = OpPhi %uint %c0 %entry %next %loop
      %next = OpIAdd %uint %i %c1
      %again = OpULessThan %bool %next %count
      OpLoopMerge %done %loop None
      OpBranchConditional %again %loop %done
      %done = OpLabel
      OpStore %at %a)");
   EXPECT_EQ(run({Stage::Compute, module}, {3}), Words{1});
   EXPECT_EQ(run({Stage::Compute, module}, {4}), Words{2});
}

TEST(Constants, SpecializationReachesOperationsAndArraySizes)
{
   const Words module = compute(R"(
      layout(constant_id = 3) const int n = 2;
      layout(constant_id = 4) const bool flip = false;
      const ivec2 pair = ivec2(n * 3 - 1, flip ? -n : n).yx;
      void main() {
         uint table[n + 1];
         data[0] = table.length(); data[1] = pair.x; data[2] = pair.y % 4;
      })");
   EXPECT_EQ(run({Stage::Compute, module}, Words(3)), (Words{3, 2, 1}));
   EXPECT_EQ(run({Stage::Compute, module, "", {{3, 5}, {4, 1}}}, Words(3)), (Words{6, ~4U, 2}));
}

TEST(Constants, AnUnusedArrayMayBeSpecializedToNothing)
{
   const Words module = compute(R"(
      layout(constant_id = 3) const uint n = 8;
      void main() {
         uint table[n / 4], sum = 7;
         for (uint i = 0; i < n / 4; ++i) table[i] = data[1] + i;
         for (uint i = 0; i < n / 4; ++i) sum += table[i];
         data[0] = sum;
      })");
   EXPECT_EQ(run({Stage::Compute, module}, {0, 5}), (Words{18, 5}));
   EXPECT_EQ(run({Stage::Compute, module, "", {{3, 2}}}, {0, 5}), (Words{7, 5}));
}

TEST(Constants, ConversionsRoundAsTheModuleSays)
{
   const auto narrowed = [](const char* mode) {
      const Words module = from_assembly(R"(
         %at = OpAccessChain %word_ptr %words %c0
         %wide = OpFConvert %float %narrow
         %whole = OpConvertFToU %uint %wide
         OpStore %at %whole)",
                                         R"(
         %half = OpTypeFloat 16
         %given = OpSpecConstant %float 2051
         %narrow = OpSpecConstantOp %half FConvert %given)",
                                         mode);
      return run({Stage::Compute, module}, {0})[0];
   };
   EXPECT_EQ(narrowed(""), 2052);
   EXPECT_EQ(narrowed("OpDecorate %narrow FPRoundingMode RTZ"), 2050);
   EXPECT_EQ(narrowed("OpExecutionMode %main RoundingModeRTE 16"), 2052);
}

TEST(Constants, AnApproximatedOperationFoldsToo)
{
   const Words module = from_assembly(R"(
      %at = OpAccessChain %word_ptr %words %c0
      %whole = OpConvertFToU %uint %quotient
      OpStore %at %whole)",
                                      R"(
      %x = OpSpecConstant %float 24
      %y = OpSpecConstant %float 4
      %quotient = OpSpecConstantOp %float FDiv %x %y)");
   EXPECT_EQ(run({Stage::Compute, module}, {0}), Words{6});
}

TEST(Memory, ALargeValueIsWhatItWasWhenLoaded)
{
   const Words module = compute(R"(
      uint[40] changed(uint[40] copy) { copy[data[0]] += 1000; return copy; }
      void main() {
         uint a[40];
         for (uint i = 0; i < 40; ++i) a[i] = i;
         uint b[40] = changed(a);
         a[7] = 0;
         data[1] = a[data[0]]; data[2] = b[7]; data[3] = b[39];
      })");
   EXPECT_EQ(run({Stage::Compute, module}, {7, 9, 9, 9}), (Words{7, 0, 1007, 39}));
}

TEST(Memory, RowMajorMatricesHaveStridedColumns)
{
   const Words module = from_glsl(Stage::Compute, R"(
      layout(binding = 0, std430, row_major) buffer Data { mat2x3 m; vec2 row; };
      void main() { row = vec2(m[1].z, (m * vec2(1, 10)).y); })");
   Words buffer;
   for (const float x : {1, 2, 3, 4, 5, 6, 0, 0})
      buffer.push_back(std::bit_cast<uint32_t>(x));
   const Words result = run({Stage::Compute, module}, buffer);
   EXPECT_EQ(std::bit_cast<float>(result[6]), 6);
   EXPECT_EQ(std::bit_cast<float>(result[7]), 43);
}

TEST(Integers, CarriesHighProductsAndBitCasts)
{
   const Words module = compute(R"(
      void main() {
         uint x = data[0], y = data[1];
         int high, low;
         data[0] = uaddCarry(x, y, data[1]);
         data[2] = usubBorrow(y, x, data[3]);
         imulExtended(int(x), int(y), high, low);
         data[4] = high; data[5] = low;
         data[6] = bitfieldInsert(x, y, 4, 8);
         data[7] = packSnorm4x8(unpackSnorm4x8(x));
      })");
   EXPECT_EQ(run({Stage::Compute, module}, {0xffffff80, 0x100, 0, 0, 0, 0, 0, 0}),
             (Words{0x80, 1, 0x180, 1, ~0U, 0xffff8000, 0xfffff000, 0xffffff81}));
}

struct Function {
   const char* expression;
   double (*exact)(double);
   double from, to;
   double tolerance; ///< Relative.
};

TEST(Floats, ExpansionsMeetTheirBounds)
{
   constexpr uint32_t steps = 400;
   const Function functions[] = {
      {"asin(x)", std::asin, -1, 1, 1.2e-4},
      {"acos(x)", std::acos, -1, 1, 6e-5},
      {"atan(x)", std::atan, -20, 20, 1e-5},
      {"atan(x, -0.5)", [](double x) { return std::atan2(x, -0.5); }, -3, 3, 1e-5},
      {"float(atan(float16_t(x) * 60000.0hf, float16_t(x) * -60000.0hf))",
       [](double) { return 2.356194; }, 2, 3, 1e-3},
      {"atan(x, x)", [](double) { return std::atan(1.0); }, 1e37, 3.4e38, 1e-5},
      {"atan(x * x, x * x)", [](double) { return std::atan(1.0); }, 1e30, 1e31, 1e-5},
      {"atan(x, x * x)", [](double) { return 0.0; }, 1e37, 3.4e38, 0},
      {"atan(x, 0.0)", [](double) { return std::atan2(1.0, 0.0); }, 0x1p-126, 1, 1e-5},
      {"atan(x, abs(x))", [](double) { return 0.0; }, 0, 0, 0},
      {"tanh(x)", std::tanh, -60, 60, 1e-5},
      {"sinh(x)", std::sinh, 0.5, 30, 1e-5},
      {"asinh(x)", std::asinh, -50, 50, 1e-5},
      {"acosh(x)", std::acosh, 1.1, 50, 1e-5},
      {"atanh(x)", std::atanh, 0.1, 0.99, 1e-5},
      {"smoothstep(1.0, 3.0, x)", [](double x) { return (x - 1) * (x - 1) * (4 - x) / 4; }, 1, 3,
       1e-5},
      {"determinant(mat3(x, 1, 0, 2, 3, 1, 0, 1, 4))", [](double x) { return 11 * x - 8; }, 1, 9,
       1e-5},
      {"inverse(mat4(2, 0, 0, 0, x, 1, 0, 0, 0, 3, 1, 0, 0, 0, 5, 1))[3].x",
       [](double x) { return -7.5 * x; }, 1, 9, 1e-5},
      {"refract(vec2(0.6, -0.8), vec2(0, 1), x).y",
       [](double x) { return -std::sqrt(1 - 0.36 * x * x); }, 0.5, 1.5, 1e-5},
   };
   for (const Function& function : functions) {
      const Words module = compute(fmt::format(
         "void main() {{ float x = uintBitsToFloat(data[ID]); data[ID] = floatBitsToUint({}); }}",
         function.expression));
      Words inputs;
      for (uint32_t i = 0; i <= steps; ++i)
         inputs.push_back(std::bit_cast<uint32_t>(
            static_cast<float>(std::lerp(function.from, function.to, 1.0 * i / steps))));
      const Words results =
         run({Stage::Compute, module}, inputs, steps + 1, pipeline::Fidelity::Fast);
      for (uint32_t i = 0; i <= steps; ++i) {
         const double x = std::bit_cast<float>(inputs[i]);
         const double exact = function.exact(x);
         ASSERT_NEAR(std::bit_cast<float>(results[i]), exact, function.tolerance * std::abs(exact))
            << function.expression << " at " << x;
      }
   }
}

TEST(Floats, UnorderedComparisonsSeeNaNs)
{
   const Words module = from_assembly(R"(
      %at = OpAccessChain %word_ptr %words %c0
      %bits = OpLoad %uint %at
      %x = OpBitcast %float %bits
      %less = OpFUnordLessThan %bool %x %one
      %differs = OpFOrdNotEqual %bool %x %one
      %low = OpSelect %uint %less %c1 %c0
      %high = OpSelect %uint %differs %c2 %c0
      %both = OpBitwiseOr %uint %low %high
      OpStore %at %both)",
                                      "%one = OpConstant %float 1");
   EXPECT_EQ(run({Stage::Compute, module}, {0x7fc00000}), Words{1});
   EXPECT_EQ(run({Stage::Compute, module}, {0x40000000}), Words{2});
   EXPECT_EQ(run({Stage::Compute, module}, {0}), Words{3});
}

} // namespace
} // namespace halfpipe::spirv::tests
