// Faulty modules that would mislead the builder, a pass or the backend if they were let through.

#include "compiler/spirv/tests/harness.h"
#include "util/format.h"

namespace halfpipe::spirv::tests {
namespace {

struct Fault {
   const char* message;
   const char* body;
   const char* declarations = "";
   const char* decorations = "";
   Stage stage = Stage::Compute;
};

void expect_refused(std::initializer_list<Fault> faults)
{
   for (const auto& [message, body, declarations, decorations, stage] : faults) {
      const Words module = from_assembly(body, declarations, decorations, stage);
      EXPECT_TRUE(mentions(refusal(module, stage), message)) << body << '\n' << declarations;
   }
}

TEST(Faults, EachScalarOfAResultHasItsTypesSize)
{
   expect_refused({
      {"do not give a result of type", "%x = OpShiftLeftLogical %s %c1 %c1",
       "%short = OpTypeInt 16 0\n%s = OpTypeStruct %short"},
      {"do not give a result of type", "%x = OpIAddCarry %s %c1 %c1",
       "%s = OpTypeStruct %uint %bool"},
   });
}

TEST(Faults, APointerKeepsItsStorageClassAndPointee)
{
   const char* local = "%local = OpTypePointer Function %uint";
   expect_refused({
      {"does not point into the storage class", "%x = OpAccessChain %local %words %c0", local},
      {"is needed", "%x = OpAccessChain %word_ptr %words %c0\n%y = OpCopyObject %local %x", local},
      {"is needed", "%x = OpSelect %word_ptr %true %words %words", "%true = OpConstantTrue %bool"},
      {"not a physical pointer", "%x = OpConvertUToPtr %word_ptr %c1"},
      {"not a physical pointer", "%x = OpConvertPtrToU %uint %words"},
      {"does not have the bits", "%x = OpBitcast %word_ptr %words"},
      {"only a kernel", "OpCopyMemorySized %words %words %c1"},
      {"has no address", "%x = OpPtrAccessChain %in %v %c1",
       "%in = OpTypePointer Input %uint\n%v = OpVariable %in Input", "", Stage::Vertex},
      {"no storage class Workgroup", "OpStore %v %c1",
       "%shared = OpTypePointer Workgroup %uint\n%v = OpVariable %shared Workgroup", "",
       Stage::Vertex},
   });
}

TEST(Faults, OnlyABufferHoldsAnUnsizedArray)
{
   expect_refused({
      {"has no size", "%v = OpVariable %p Function", "%p = OpTypePointer Function %array"},
      {"has no size", "%x = OpCopyObject %p %v",
       "%p = OpTypePointer Private %array\n%v = OpVariable %p Private"},
   });
   // Vulkan's tests have this.
   EXPECT_EQ(refusal(from_assembly("%unused = OpUndef %array")), "");
}

TEST(Faults, ABuiltInHasItsStageAndType)
{
   const char* use = "%x = OpLoad %float %v";
   const char* output = "%p = OpTypePointer Output %float\n%v = OpVariable %p Output";
   expect_refused({
      {"Position has the wrong type", use, output, "OpDecorate %v BuiltIn Position", Stage::Vertex},
      {"ClipDistance has the wrong type", use, output, "OpDecorate %v BuiltIn ClipDistance",
       Stage::Vertex},
      {"no built-in output FragDepth", use, output, "OpDecorate %v BuiltIn FragDepth",
       Stage::Vertex},
      {"no built-in output PointSize", use, output, "OpDecorate %v BuiltIn PointSize",
       Stage::Fragment},
      {"an input or an output cannot have type", "%x = OpLoad %sampler %v",
       "%sampler = OpTypeSampler\n%p = OpTypePointer Input %sampler\n%v = OpVariable %p Input", "",
       Stage::Fragment},
      {"only a compute shader has a workgroup", "", "", "OpExecutionMode %main LocalSize 1 1 1",
       Stage::Vertex},
   });
}

TEST(Faults, AnImageIsReadAsItsDimensionAllows)
{
   const auto read_as = [](const char* dimension, const char* instruction) {
      return refusal(from_assembly(fmt::format("%i = OpLoad %both %v\n%x = {}", instruction),
                                   fmt::format(R"(
         %vec4 = OpTypeVector %float 4
         %at = OpConstantNull %vec4
         %zero = OpConstantNull %float
         %image = OpTypeImage %float {} 0 0 0 1 Unknown
         %both = OpTypeSampledImage %image
         %p = OpTypePointer UniformConstant %both
         %v = OpVariable %p UniformConstant)",
                                               dimension),
                                   "OpDecorate %v Binding 1"));
   };
   EXPECT_EQ(read_as("Cube", "OpImageGather %vec4 %i %at %c0"), "");
   EXPECT_TRUE(mentions(read_as("3D", "OpImageGather %vec4 %i %at %c0"), "gathered from"));
   EXPECT_TRUE(mentions(read_as("Cube", "OpImageGather %vec4 %i %at %c0 Offset %c1"), "offset"));
   EXPECT_TRUE(mentions(read_as("Cube", "OpImageSampleProjImplicitLod %vec4 %i %at"), "projected"));
   EXPECT_TRUE(
      mentions(read_as("3D", "OpImageSampleDrefImplicitLod %float %i %at %zero"), "compared with"));
}

TEST(Faults, AnEndlessLoopIsNone)
{
   EXPECT_EQ(refusal(from_glsl(Stage::Compute, R"(
      layout(binding = 0) buffer Data { float data[]; };
      void main() {
         float table[64];
         for (;;) {
            for (int i = 0; i < 64; ++i)
               table[i] = data[0] * i;
            data[gl_LocalInvocationIndex] += table[int(data[1])];
         }
      })")),
             "");
}

} // namespace
} // namespace halfpipe::spirv::tests
