// Passes that are run by name, in orders that the table does not have, and on IR that no reader
// would make.

#include "compiler/nir/text/parse.h"
#include "pipeline/pipeline.h"
#include "pipeline/tests/glsl_pipeline.h"
#include "util/error.h"

#include <gtest/gtest.h>

#include <random>

namespace halfpipe::pipeline {
namespace {

using Names = std::vector<std::string>;

Unit varied_unit()
{
   static const GlslPipeline pipeline{{Stage::Vertex, R"(
      layout(binding = 0) uniform U { vec4 u[4]; };
      layout(location = 0) out vec2 v;
      void main() { v = u[gl_VertexIndex].xy; gl_Position = u[0] * u[1]; })"},
                                      {Stage::Fragment, R"(
      layout(binding = 1) uniform sampler2DArray image;
      layout(binding = 2) buffer B { float table[80]; };
      layout(location = 0) in vec2 v;
      layout(location = 0) out mediump vec4 color;
      mediump float weights[80];
      float weight(int i) { if (i < 0) return 0; return weights[i]; }
      void main()
      {
         float copy[80] = table;
         copy[int(v.y)] = 1;
         weights = copy;
         color = vec4(0);
         for (int i = 0; i < 3; ++i)
            color += texture(image, vec3(v, i)) * weight(int(v.x) + i);
      })"}};
   return read(pipeline, {.validate = true});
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

TEST(Prerequisites, AMissingOneIsNamed)
{
   EXPECT_EQ(refusal(varied_unit(), {"lower_io"}),
             "lower_io cannot take a shader with functions: run inline_functions first");
   EXPECT_EQ(refusal(varied_unit(), {"inline_functions", "lower_explicit_io"}),
             "lower_explicit_io cannot take input and output variables: run lower_io first");
   EXPECT_EQ(refusal(varied_unit(), {"inline_functions", "lower_io", "lower_explicit_io"}),
             "lower_explicit_io cannot take copy_deref: run lower_var_copies first");
   EXPECT_EQ(refusal(varied_unit(), {"inline_functions", "prepare_backend"}),
             "prepare_backend cannot take derefs: run lower_explicit_io first");

   Names passes = whole_schedule();
   EXPECT_EQ(refusal(varied_unit(), passes), "");
   passes.emplace_back("prepare_backend");
   EXPECT_EQ(refusal(varied_unit(), passes),
             "prepare_backend cannot take a shader that has its preamble: run it only once");
}

TEST(Prerequisites, AnyOrderGivesValidIrOrNamesOne)
{
   const std::vector<std::string_view> names = pass_names();
   std::mt19937 random(1);
   for (int round = 0; round < 40; ++round) {
      Unit unit = varied_unit();
      for (int step = 0; step < 200; ++step) {
         const Names pass{std::string(names[random() % names.size()])};
         try {
            run_passes(unit, pass);
         } catch (const Error& error) {
            ASSERT_TRUE(std::string(error.what()).starts_with(pass[0] + " cannot take "))
               << "round " << round << ", step " << step << ": " << error.what();
         }
      }
   }
}

std::string refusal_of_text(const std::string& variables, const std::string& body)
{
   const std::string text = "shader fragment\nvar data ssbo u32\n" + variables +
                            "\nfunction main \"main\" entry {\n%data = deref_var variable=data\n" +
                            body + "\n}\n";
   return refusal(adopt(nir::parse(text, "test"), {}, {.validate = true}), whole_schedule());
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
