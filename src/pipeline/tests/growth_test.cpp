// Small modules that stand for huge shaders. Each must compile, or be refused by a limit's name.

#include "compiler/nir/size_limits.h"
#include "pipeline/tests/glsl_pipeline.h"
#include "util/format.h"

#include <gtest/gtest.h>
#include <pthread.h>

namespace halfpipe::pipeline {
namespace {

std::string repeated(const std::string& text, unsigned count)
{
   std::string result;
   for (unsigned i = 0; i < count; ++i)
      result += text;
   return result;
}

/// `levels` functions, each of which is `around` with a call of the one below for each `{0}`.
GlslPipeline tower(const std::string& globals, const std::string& bottom, unsigned levels,
                   const std::string& around = "{0}{0}")
{
   std::string text = "layout(binding = 0) buffer B { float data[]; }; float x; int n;" + globals +
                      "void f0() {" + bottom + "}";
   for (unsigned i = 1; i <= levels; ++i) {
      const std::string call = fmt::format("f{}();", i - 1);
      text += fmt::format("void f{}() {{ {} }}", i, fmt::format(fmt::runtime(around), call));
   }
   // Unlike a load from the buffer, this is uniform, so branches on it may nest to any depth.
   text += fmt::format("void main() {{ x = gl_WorkGroupID.x; n = int(x); f{}(); data[0] = x; }}",
                       levels);
   return {{Stage::Compute, text}};
}

/// Empty if it compiles.
std::string refusal(const Pipeline& pipeline, const Options& options = {})
{
   const Result<CompiledPipeline> result = compile(pipeline, options);
   EXPECT_TRUE(result.value || result.diagnostics.at(0).unsupported);
   return result.value ? "" : result.diagnostics.at(0).message;
}

/// Structs that each hold two of the one before.
std::string struct_tree(unsigned depth)
{
   std::string text = "struct S0 { float v; };";
   for (unsigned i = 1; i <= depth; ++i)
      text += fmt::format("struct S{} {{ S{} a, b; }};", i, i - 1);
   return text;
}

TEST(Growth, WorkOnAggregatesIsLimited)
{
   const std::string too_much_work = fmt::format(
      "the shader's variables and control flow pass the limit of {} steps of work", nir::max_steps);
   const std::string leaf = repeated(".a", 9) + ".v";
   const std::pair<std::string, std::string> shapes[] = {
      {"", "float a[1024]; a[3] = x; x *= a[3];"},
      {"float a[1024], b[1024];", "a = b; a[7] = x; b = a; x *= b[7];"},
      {"", "float a[8000]; a[5] = 1; x += a[n];"},
      {struct_tree(9) + "S9 a;", "S9 b = a; b" + leaf + " = x; a = b; x *= a" + leaf + ";"},
   };
   for (const auto& [globals, body] : shapes) {
      EXPECT_EQ(refusal(tower(globals, body, 2)), "") << body;
      EXPECT_EQ(refusal(tower(globals, body, 13)), too_much_work) << body;
   }
}

TEST(Growth, PhisCountAsInstructions)
{
   std::string fill = "float a[1024], b[1024], t[1024]; void fill() {";
   for (unsigned i = 0; i < 1024; ++i)
      fill += fmt::format("a[{0}] = data[{0}];", i);
   const std::string swap = "if (x > 0) { t = a; a = b; b = t; } x += a[3];";
   EXPECT_EQ(refusal(tower(fill + "}", "fill();" + repeated(swap, 512), 0)),
             fmt::format("the shader grows past the limit of {} instructions", nir::max_values));
}

TEST(Growth, MachineInstructionsAreLimited)
{
   // A product of 32 bits takes three.
   const std::string products =
      "n = " + repeated("(", 80) + "n" + repeated(" * 77777 ^ 5)", 80) + "; x = n;";
   EXPECT_EQ(refusal(tower("", products, 2)), "");
   EXPECT_EQ(refusal(tower("", products, 11)),
             "the shader grows past the limit of 524288 machine instructions");
}

TEST(Growth, DeepNestingNeedsNoDeepStack)
{
   constexpr unsigned ifs_per_call = 40;
   struct Job {
      GlslPipeline pipeline;
      std::string refusal = "it did not run";
   } job{tower("", "x *= x;", nir::max_call_depth - 1,
               repeated("if (n != x) {{ x *= 3;", ifs_per_call) + "{0}" +
                  repeated("}}", ifs_per_call))};
   const auto run = [](void* argument) -> void* {
      Job& own = *static_cast<Job*>(argument);
      own.refusal = refusal(own.pipeline, {.keep_ir = KeepIr::Final});
      return nullptr;
   };

   pthread_attr_t attributes;
   pthread_attr_init(&attributes);
   ASSERT_EQ(pthread_attr_setstacksize(&attributes, 1 << 20), 0);
   pthread_t thread;
   ASSERT_EQ(pthread_create(&thread, &attributes, run, &job), 0);
   pthread_join(thread, nullptr);
   pthread_attr_destroy(&attributes);
   EXPECT_EQ(job.refusal, "");
}

} // namespace
} // namespace halfpipe::pipeline
