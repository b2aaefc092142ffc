// Small shaders for the backend's tests, and a look at what they compile to.

#pragma once

#include "adreno/isa/decode.h"
#include "adreno/isa/disassemble.h"
#include "adreno/isa/gpu.h"
#include "compiler/glsl/glsl.h"
#include "execution/verify/verify.h"
#include "util/format.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace halfpipe::adreno {

using isa::Opcode;
using Sources = std::vector<glsl::Source>;

/// `pattern` for each number below `count`, which stands for each `{0}` in it.
inline std::string repeated(int count, const char* pattern)
{
   std::string text;
   for (int i = 0; i < count; ++i)
      text += fmt::format(fmt::runtime(pattern), i);
   return text;
}

inline Sources compute(const std::string& body, const std::string& declarations = "", int size = 16)
{
   return {{Stage::Compute,
            fmt::format("#version 450\n#extension GL_KHR_shader_subgroup_ballot : enable\n"
                        "#extension GL_KHR_shader_subgroup_vote : enable\n"
                        "#extension GL_EXT_shader_explicit_arithmetic_types : enable\n"
                        "#extension GL_KHR_shader_subgroup_arithmetic : enable\n"
                        "#extension GL_KHR_shader_subgroup_clustered : enable\n"
                        "#extension GL_KHR_shader_subgroup_shuffle : enable\n"
                        "#extension GL_KHR_shader_subgroup_shuffle_relative : enable\n"
                        "#extension GL_EXT_shader_subgroup_extended_types_float16 : enable\n"
                        "layout(local_size_x = {}) in;\n"
                        "layout(binding = 0) buffer B {{ float a[1024], b[1024]; int n[1024]; }};\n"
                        "{}\nvoid main() {{ uint i = gl_LocalInvocationIndex; {} }}\n",
                        size, declarations, body)}};
}

inline Sources fragment(const std::string& body, const std::string& declarations = "")
{
   return {{Stage::Fragment, "#version 450\nlayout(location = 0) in vec4 v;\n"
                             "layout(location = 0) out vec4 c;\n"
                             "layout(binding = 0) uniform sampler2D t;\n" +
                                declarations + "\nvoid main() { " + body + " }\n"}};
}

struct Compiled : Program {
   isa::Generation generation = isa::Generation::A6xx;

   int count(Opcode opcode) const
   {
      return static_cast<int>(std::ranges::count_if(
         code, [&](uint64_t word) { return isa::decode(word, generation)->opcode == opcode; }));
   }
   bool mentions(std::string_view text) const
   {
      return isa::disassemble(code, generation).find(text) != std::string::npos;
   }
};

/// Checks that the machine code computes what the source says.
inline void expect_agreement(const Pipeline& pipeline, Options options)
{
   options.validate = true;
   const verify::Judgement judgement = verify::judge(
      {.read = [&](auto fidelity) { return pipeline::read(pipeline, options, fidelity); }});
   EXPECT_EQ(judgement.verdict, verify::Verdict::Agree)
      << isa::gpu_info(options.gpu).name << ": " << judgement.reason;
}

} // namespace halfpipe::adreno
