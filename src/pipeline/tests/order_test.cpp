// Passes that are run by name, in orders that the table does not have, and on IR that no reader
// would make.

#include "execution/device/fault.h"
#include "execution/interpreter/engine.h"
#include "execution/verify/difference.h"
#include "execution/verify/random_shader/generate.h"
#include "pipeline/pipeline.h"
#include "pipeline/tests/glsl_pipeline.h"
#include "util/error.h"

#include <gtest/gtest.h>

#include <fmt/ranges.h>

#include <random>

namespace halfpipe::pipeline {
namespace {

using Names = std::vector<std::string>;

const GlslPipeline& varied_graphics()
{
   static const GlslPipeline pipeline{{Stage::Vertex, R"(
      layout(binding = 0) uniform U { vec4 u[4]; };
      layout(binding = 1) uniform sampler2DArray image;
      layout(location = 1) out vec2 v;
      layout(location = 3) out float same;
      layout(location = 5) out float unread;
      void main()
      {
         v = u[gl_VertexIndex & 3].xy / 3 + texture(image, u[2].xyz).xy;
         same = u[3].x * u[3].y;
         unread = sin(u[0].x);
         gl_Position = u[0] * u[1];
      })"},
                                      {Stage::Fragment, R"(
      layout(binding = 1) uniform sampler2DArray image;
      layout(binding = 2) readonly buffer B { float table[80]; };
      layout(location = 1) in vec2 v;
      layout(location = 3) in float same;
      layout(location = 0) out mediump vec4 color;
      mediump float weights[80];
      float weight(int i) { if (i < 0) return 0; return weights[i]; }
      void main()
      {
         float copy[80] = table;
         copy[int(v.y) & 63] = 1;
         weights = copy;
         color = vec4(same, gl_FragCoord.xy, gl_PrimitiveID);
         for (int i = 0; i < 3; ++i)
            color += texture(image, vec3(v, i * 0.8)) * weight((int(v.x) & 63) + i - 1);
      })"}};
   return pipeline;
}

/// With what the random shaders lack.
const GlslPipeline& varied_compute()
{
   static const GlslPipeline pipeline{{Stage::Compute, R"(
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      #extension GL_EXT_shader_subgroup_extended_types_int64 : require
      #extension GL_EXT_shader_subgroup_extended_types_int8 : require
      #extension GL_KHR_shader_subgroup_arithmetic : require
      #extension GL_KHR_shader_subgroup_shuffle : require
      layout(local_size_x = 8) in;
      layout(binding = 0) buffer B { uint64_t wide[8]; uint words[8]; };
      layout(binding = 1) uniform U { uvec4 u; };
      uint weights[4] = uint[](3, 5, 7, 11);
      shared uint seen[8];
      void main()
      {
         uint i = gl_LocalInvocationIndex;
         seen[i] = words[i] * weights[i & 3] + u.x * u.y;
         barrier();
         uint8_t small = uint8_t(seen[7 - i]) * uint8_t(i + 3) >> 1;
         weights[small & 3] += gl_SubgroupSize;
         wide[i] = subgroupAdd(wide[i] * (u.z | 1) + small) / (uint64_t(i) + 1);
         words[i] = subgroupShuffle(weights[1], 7 - i) + subgroupMax(small);
      })"}};
   return pipeline;
}

Unit varied_unit()
{
   return read(varied_graphics(), {.validate = true});
}

/// Empty if all the passes run.
std::string refusal(Unit unit, const Names& passes)
{
   try {
      run_passes(unit, passes);
   } catch (const Error& error) {
      return error.what();
   }
   return "";
}

Names whole_schedule()
{
   const std::vector<std::string_view> names = schedule();
   return {names.begin(), names.end()};
}

TEST(Contracts, APassThatComesTooEarlyNamesTheMissingOne)
{
   EXPECT_EQ(refusal(varied_unit(), {"lower_io"}),
             "lower_io cannot take a shader with functions: run inline_functions first");
   EXPECT_EQ(refusal(varied_unit(), {"inline_functions", "lower_explicit_io"}),
             "lower_explicit_io cannot take input and output variables: run lower_io first");
   EXPECT_EQ(
      refusal(varied_unit(), {"inline_functions", "lower_io", "lower_tex", "lower_explicit_io"}),
      "lower_explicit_io cannot take copy_deref: run lower_var_copies first");
   EXPECT_EQ(refusal(varied_unit(), {"inline_functions", "opt_preamble"}),
             "opt_preamble cannot take derefs: run lower_explicit_io first");
}

TEST(Contracts, APassThatComesTooLateIsRefused)
{
   EXPECT_EQ(refusal(varied_unit(), {"approximate_alu", "inline_functions", "lower_io",
                                     "link_stages", "opt_uniform_varyings"}),
             "opt_uniform_varyings cannot run after link_stages");

   Names passes = whole_schedule();
   EXPECT_EQ(refusal(varied_unit(), passes), "");
   passes.emplace_back("opt_preamble");
   EXPECT_EQ(refusal(varied_unit(), passes), "opt_preamble cannot run twice");
}

/// What a pipeline computes, as it was read.
class Expectation {
public:
   explicit Expectation(const Pipeline& pipeline)
      : source_(approximated(read(pipeline, {}, Fidelity::Reference))), declarations_(source_)
   {
      for (unsigned seed = 0; seed < verify::seed_count && !expected_; ++seed) {
         try {
            seed_ = seed;
            expected_.emplace(declarations_, seed, *interp::make_engine(source_));
         } catch (const device::Fault&) {
            continue; // The source has no defined result for these inputs.
         }
      }
   }

   bool is_defined() const { return expected_.has_value(); }

   /// Empty if the unit computes the same.
   std::string difference(const Unit& unit) const
   try {
      const verify::SeededRun got(declarations_, seed_, *interp::make_engine(approximated(unit)));
      return first_difference(expected_.value(), got, verify::Varyings::AnySlots).value_or("");
   } catch (const device::Fault& fault) {
      return fault.what();
   }

private:
   static Unit approximated(Unit unit)
   {
      run_passes(unit, Names{"approximate_alu"});
      return unit;
   }

   Unit source_;
   verify::Declarations declarations_;
   std::optional<verify::SeededRun> expected_;
   unsigned seed_ = 0;
};

class ChangeFinder final : public Observer {
public:
   void after_pass(std::string_view, const Unit&, bool progress) override { changed |= progress; }
   bool changed = false;
};

/// Whether the pass was accepted and changed something.
bool try_pass(Unit& unit, std::string_view name)
{
   Unit copy = unit; // A group may be refused halfway.
   ChangeFinder finder;
   try {
      run_passes(copy, Names{std::string(name)}, {.observer = &finder});
   } catch (const Error& error) {
      if (std::string_view(error.what()).find(" cannot ") == std::string_view::npos)
         throw;
      return false;
   }
   unit = std::move(copy);
   return finder.changed;
}

/// Runs random passes. With exact fidelity, the result is checked after each that changes the IR.
void try_an_order(const Pipeline& pipeline, const Expectation& expected, Fidelity fidelity,
                  std::mt19937& random)
{
   std::vector<std::string_view> names = pass_names();
   std::erase(names, "strip_for_binning"); // It is meant to change the outputs.
   Unit unit = read(pipeline, {.validate = true}, fidelity);
   std::vector<std::string_view> order;
   for (int step = 0; step < 200; ++step) {
      order.push_back(names[random() % names.size()]);
      try {
         if (!try_pass(unit, order.back())) {
            order.pop_back();
         } else if (fidelity == Fidelity::Exact) {
            ASSERT_EQ(expected.difference(unit), "") << fmt::format("{}", fmt::join(order, ","));
         }
      } catch (const Error& error) {
         FAIL() << fmt::format("{}: {}", fmt::join(order, ","), error.what());
      }
   }
}

TEST(AnyAcceptedOrder, ComputesTheSame)
{
   std::mt19937 random(1);
   for (const GlslPipeline* pipeline : {&varied_graphics(), &varied_compute()}) {
      const Expectation expected(*pipeline);
      ASSERT_TRUE(expected.is_defined());
      for (int round = 0; round < 40; ++round)
         try_an_order(*pipeline, expected, round % 4 ? Fidelity::Exact : Fidelity::Fast, random);
   }
}

TEST(AnyAcceptedOrder, ComputesTheSameForRandomShaders)
{
   const char* setting = std::getenv("HALFPIPE_ORDER_SEEDS");
   const unsigned seeds = setting ? std::stoul(setting) : 60;
   unsigned tried = 0;
   for (unsigned seed = 1; seed <= seeds; ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      std::vector<glsl::Source> sources;
      for (const auto& shader : verify::random_shader::generate(seed, true))
         sources.push_back({shader.stage, shader.text(), "random"});
      const GlslPipeline pipeline(sources);
      const Expectation expected(pipeline);
      if (!expected.is_defined())
         continue;
      std::mt19937 random(seed);
      try_an_order(pipeline, expected, Fidelity::Exact, random);
      ++tried;
   }
   EXPECT_GT(tried, seeds / 2);
}

std::string refusal_of_text(const std::string& variables, const std::string& body)
{
   const std::string text = "shader fragment\nvar data ssbo u32\n" + variables +
                            "\nfunction main \"main\" entry {\n%data = deref_var variable=data\n" +
                            body + "\n}\n";
   return refusal(read_text(text, "test", {}, {.validate = true}), whole_schedule());
}

TEST(OddIr, IsLoweredOrRefusedWithItsCause)
{
   EXPECT_EQ(refusal_of_text("", "%x = interp_deref_at_centroid %data\nstore_deref %data, %x"),
             "only an input can be interpolated");
   EXPECT_EQ(
      refusal_of_text("var v image u32 binding=1",
                      "%v = deref_var variable=v\n%x = load_deref %v\nstore_deref %data, %x"),
      "an image or a sampler cannot be loaded or stored like memory");
   EXPECT_EQ(refusal_of_text("var p private u32\nvar a shared array(u32, 4)",
                             "%p = deref_var variable=p\n%a = deref_var variable=a\n"
                             "%indexed_by_pointer = deref_array %a, %p\n"
                             "%x = load_deref %indexed_by_pointer\nstore_deref %data, %x"),
             "");
}

} // namespace
} // namespace halfpipe::pipeline
