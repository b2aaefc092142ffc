// Each shader runs twice, as it is read and fully lowered, and both must give the stated values.

#include "compiler/glsl/glsl.h"
#include "execution/device/draw.h"
#include "execution/device/fault.h"
#include "execution/device/tests/test_image.h"
#include "execution/interpreter/engine.h"
#include "execution/interpreter/hook.h"

#include <gtest/gtest.h>

namespace halfpipe::interp {
namespace {

using Cause = device::Fault::Cause;
using Words = std::vector<int64_t>;

constexpr int64_t undefined = -1;

pipeline::Unit read_glsl(std::vector<glsl::Source> sources, bool lowered)
{
   for (glsl::Source& source : sources) {
      source.text = "#version 450\n#extension GL_KHR_shader_subgroup_arithmetic : enable\n"
                    "#extension GL_KHR_shader_subgroup_ballot : enable\n" +
                    source.text;
   }
   const glsl::Program program = glsl::compile(sources);
   Pipeline pipeline = program.pipeline();
   pipeline.layout = reflect_layout(pipeline.stages).value.value();
   pipeline::Unit unit = pipeline::read(
      pipeline, {}, lowered ? pipeline::Fidelity::Exact : pipeline::Fidelity::Reference);
   if (lowered)
      pipeline::run_passes(unit);
   return unit;
}

/// `i` is the invocation, and `data` the buffer.
pipeline::Unit compute(unsigned size, const std::string& text, bool lowered = false)
{
   return read_glsl(
      {{Stage::Compute, fmt::format("layout(local_size_x = {}) in;\n"
                                    "layout(binding = 0) buffer B {{ uint data[]; }};\n"
                                    "#define i gl_GlobalInvocationID.x\n{}",
                                    size, text)}},
      lowered);
}

pipeline::Unit from_text(const std::string& body)
{
   return pipeline::read_text("shader compute workgroup_size=(1, 1, 1)\n"
                              "var data ssbo vector(u32, 2)\n"
                              "function main \"main\" entry {\n"
                              "%data = deref_var variable=data\n" +
                                 body + "\n}\n",
                              "test");
}

Words run(pipeline::Unit unit, const Words& input, const Options& options = {}, uint32_t groups = 1)
{
   device::Allocation buffer(4 * input.size());
   const device::Memory memory = buffer.memory();
   for (size_t i = 0; i < input.size(); ++i)
      memory.store(4 * i, 4, input[i], input[i] == undefined);
   device::Bindings bindings;
   bindings.at(0, 0).buffer = memory;
   device::dispatch(*make_engine(std::move(unit), options), bindings, {{groups, 1, 1}});

   Words output;
   for (uint64_t at = 0; at < memory.size; at += 4)
      output.push_back(memory.is_undefined(at, 4) ? undefined : int64_t(memory.load(at, 4)));
   return output;
}

std::optional<Cause> fault_of(unsigned size, const std::string& text, const Words& input,
                              uint32_t groups = 1)
try {
   run(compute(size, text), input, {.step_limit = 10'000, .detect_races = true}, groups);
   return std::nullopt;
} catch (const device::Fault& fault) {
   return fault.cause;
}

class AnyPoint : public testing::TestWithParam<bool> {
protected:
   static Words result(unsigned size, const std::string& text, const Words& input,
                       const Options& options = {})
   {
      return run(compute(size, text, GetParam()), input, options);
   }
};

INSTANTIATE_TEST_SUITE_P(, AnyPoint, testing::Bool(),
                         [](const auto& lowered) { return lowered.param ? "Lowered" : "AsRead"; });

TEST_P(AnyPoint, InvocationsKeepTheValuesOfTheirOwnLastIteration)
{
   const char* text = R"(void main() {
      uint a = 0, b = 1;
      for (uint n = 0; n < data[i]; ++n) {
         if (n == 2) continue;
         uint sum = a + b; a = b; b = sum;
      }
      data[i] = 100 * a + b;
   })";
   EXPECT_EQ(result(4, text, {0, 7, 3, 1}), (Words{1, 813, 102, 101}));
}

TEST_P(AnyPoint, CallsReturnEarlyAndWriteThroughPointers)
{
   const char* text = R"(
   struct S { uint a[3]; };
   uint find(S s, uint wanted, inout uint tries) {
      for (uint n = 0; n < 3; ++n) { ++tries; if (s.a[n] == wanted) return n; }
      return 9;
   }
   void main() {
      uint tries = 0;
      uint at = find(S(uint[](5, 6, 7)), data[i], tries);
      data[i] = 10 * at + tries;
   })";
   EXPECT_EQ(result(4, text, {7, 5, 1, 6}), (Words{23, 1, 93, 12}));
}

TEST_P(AnyPoint, WavesMeetAtBarriers)
{
   const char* text = R"(shared uint s[200];
   void main() { s[i] = 3 * i; barrier(); if (i < 2) data[i] = s[199 - i]; })";
   EXPECT_EQ(result(200, text, {0, 0}, {.detect_races = true}), (Words{597, 594}));
}

TEST_P(AnyPoint, WavesRunInTurnAndTheirInvocationsInLockstep)
{
   const char* text = R"(void main() {
      atomicAdd(data[0], 1);
      uint second = atomicAdd(data[0], 1);
      if (i == 1) data[1] = second;
   })";
   const auto with_waves_of = [](uint32_t size) {
      Options options;
      options.wave_sizes[Stage::Compute] = size;
      return options;
   };
   EXPECT_EQ(result(128, text, {0, 0}, with_waves_of(64)), (Words{256, 65}));
   EXPECT_EQ(result(128, text, {0, 0}, with_waves_of(128)), (Words{256, 129}));
}

TEST_P(AnyPoint, SubgroupsSeeOnlyActiveInvocations)
{
   const char* text = R"(void main() {
      uint x = data[i];
      if (x != 0)
         data[i] = 10000 * subgroupBroadcastFirst(x) + 100 * subgroupExclusiveAdd(x) +
                   subgroupBallot(x > 2).x;
   })";
   EXPECT_EQ(result(4, text, {0, 2, 3, 4}), (Words{0, 20012, 20212, 20512}));
}

TEST_P(AnyPoint, UndefinedValuesPassThroughMemory)
{
   const char* text = R"(shared uint s[2];
   void main() { s[i] = data[i]; barrier(); data[2 + i] = s[1 - i] + 1; })";
   EXPECT_EQ(result(2, text, {undefined, 4, 0, 0}), (Words{undefined, 4, 5, undefined}));
}

TEST_P(AnyPoint, DrawsWithDerivativesHelpersAndDiscards)
{
   const char* vertex = R"(layout(location = 2) out float x;
   void main() {
      gl_Position = vec4(gl_VertexIndex == 1 ? 1.1 : -1, gl_VertexIndex == 2 ? 1.1 : -1, 0, 1);
      x = 4 * gl_Position.x + 4;
   })";
   const char* fragment = R"(layout(location = 2) in float x;
   layout(location = 0) out vec4 color;
   layout(binding = 0) buffer B { uint count; };
   void main() {
      color = vec4(x, dFdx(x * x), gl_FragCoord.y, 1);
      atomicAdd(count, 1);
      if (x < 2) discard;
   })";
   device::TestImage target({device::Format::R32G32B32A32_SFLOAT, {4, 4}});
   device::clear(target.view, {});
   device::Allocation count(4);
   device::Bindings bindings;
   bindings.at(0, 0).buffer = count.memory();
   device::draw(
      *make_engine(read_glsl({{Stage::Vertex, vertex}, {Stage::Fragment, fragment}}, GetParam())),
      bindings, {}, {.width = 4, .height = 4, .colors = {target.view}}, {.count = 3});

   EXPECT_EQ(count.memory().load(0, 4), 10u); // Helpers do not count.
   EXPECT_EQ(target.get({0, 0}, 3), 0);
   EXPECT_NEAR(target.get({2, 1}, 0), 5, 0.01);
   EXPECT_NEAR(target.get({2, 1}, 1), 7 * 7 - 5 * 5, 0.1);
   EXPECT_EQ(target.get({2, 1}, 2), 1.5);
}

TEST(Undefined, IsFollowedByBitThroughPackingAndMasks)
{
   const Words result = run(from_text("%packed = pack_32_2x16 7:16, undef:16\n"
                                      "%low = iand %packed, 0xffff\n"
                                      "%high = ushr %packed, 16\n"
                                      "store_deref %data, %low, %high"),
                            {0, 0});
   EXPECT_EQ(result, (Words{7, undefined}));
}

TEST(Undefined, LocalsAreUndefinedAgainInEachCall)
{
   const char* text = R"(uint f(bool sets) { uint x; if (sets) x = 1; return x; }
   void main() { data[0] = f(true); data[1] = f(false); })";
   EXPECT_EQ(run(compute(1, text), {0, 0}), (Words{1, undefined}));
}

TEST(Faults, NameTheirCause)
{
   EXPECT_EQ(fault_of(1, "void main() { if (data[0] > 0) data[0] = 1; }", {undefined}),
             Cause::UndefinedBranch);
   EXPECT_EQ(fault_of(1, "void main() { data[data[0]] = 1; }", {undefined}),
             Cause::UndefinedAddress);
   EXPECT_EQ(fault_of(1, "void main() { data[data[0]] = 1; }", {1}), Cause::OutOfRange);
   EXPECT_EQ(fault_of(1, "void main() { while (data[0] == 0) {} }", {0}), Cause::Endless);
   EXPECT_EQ(fault_of(2, "void main() { if (i == 0) barrier(); }", {}), Cause::DivergentBarrier);
   EXPECT_EQ(fault_of(256, "void main() { if (i < 128) barrier(); }", {}), Cause::DivergentBarrier);
}

TEST(Faults, CallsCountTowardTheStepLimit)
{
   const auto doubling = [](unsigned depth) {
      std::string text = "void f0() { ++data[0]; }\n";
      for (unsigned n = 0; n < depth; ++n)
         text += fmt::format("void f{1}() {{ f{0}(); f{0}(); }}\n", n, n + 1);
      return text + fmt::format("void main() {{ f{}(); }}", depth);
   };
   EXPECT_EQ(fault_of(1, doubling(4), {0}), std::nullopt);
   EXPECT_EQ(fault_of(1, doubling(11), {0}), Cause::Endless);
}

TEST(Launch, ThatNeedsTooMuchMemoryFailsEveryTime)
{
   const auto engine = make_engine(compute(1, "void main() {}"));
   const device::Bindings bindings;
   device::dispatch(*engine, bindings, {});
   for (unsigned tries = 0; tries < 2; ++tries)
      EXPECT_THROW(device::dispatch(*engine, bindings, {.extra_shared_bytes = 1 << 30}), Error);
}

TEST(Faults, AnIndexMustStayInItsOwnArray)
{
   const char* text = "void main() { uint a[2][2]; a[0][data[0]] = 1; }";
   EXPECT_EQ(fault_of(1, text, {1}), std::nullopt);
   EXPECT_EQ(fault_of(1, text, {2}), Cause::OutOfRange);
}

TEST(Faults, RobustAccessReadsZeroAndWritesNothing)
{
   pipeline::Unit unit = compute(1, "void main() { data[data[0]] = 1; data[1] = data[data[0]]; }");
   unit.key.robust_buffer_access = true;
   EXPECT_EQ(run(std::move(unit), {1 << 30, 5}), (Words{1 << 30, 0}));
}

TEST(Faults, RacesAreUnorderedAccessesThatMatter)
{
   EXPECT_EQ(fault_of(2, "void main() { data[0] = i + 1; }", {0}), Cause::DataRace);
   EXPECT_EQ(fault_of(2, "void main() { data[i] = data[1 - i]; }", {1, 2}), Cause::DataRace);
   EXPECT_EQ(fault_of(2, "void main() { data[0] = 7; }", {0}), std::nullopt);
   EXPECT_EQ(fault_of(2, "void main() { atomicAdd(data[0], 1); }", {0}), std::nullopt);

   const char* swap = "void main() { uint x = data[1 - i]; barrier(); data[i] = x; }";
   EXPECT_EQ(fault_of(2, swap, {1, 2}), std::nullopt);
   EXPECT_EQ(fault_of(1, swap, {1, 2}, 2), Cause::DataRace);
}

TEST(FloatMode, DecidesRoundingAndDenormals)
{
   const pipeline::Unit unit = from_text("%half:16 = f2f16 1.0009\n"
                                         "%bits = u2u32 %half\n"
                                         "%tiny = fmul 0x00800000, 0.5\n"
                                         "store_deref %data, %bits, %tiny");
   EXPECT_EQ(run(unit, {0, 0}), (Words{0x3c00, 0}));
   EXPECT_EQ(run(unit, {0, 0}, {.float_mode = nir::FloatMode::ieee()}), (Words{0x3c01, 0x400000}));
}

TEST(Hook, SeesSourcesAndChangesResults)
{
   struct AddsInstead : Hook {
      bool watches(const nir::Shader& shader, nir::Value value) override
      {
         return shader[value].op == nir::Op::imul;
      }
      void after(const Execution& execution) override
      {
         const nir::Instr& product = execution.shader()[execution.value()];
         device::for_each_invocation(execution.active(), [&](unsigned invocation) {
            execution.result()[invocation] = execution.row(product.source(0))[invocation] +
                                             execution.row(product.source(1))[invocation];
         });
      }
   } hook;
   const char* text = "void main() { if (i != 1) data[i] *= 10; }";
   EXPECT_EQ(run(compute(3, text), {1, 2, 3}, {.hook = &hook}), (Words{11, 2, 13}));
}

} // namespace
} // namespace halfpipe::interp
