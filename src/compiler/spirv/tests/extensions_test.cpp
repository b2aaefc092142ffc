// Extensions that are newer than some assemblers, and so are written by number; and what a module
// may hold without its entry point being refused.

#include "compiler/spirv/reflect.h"
#include "compiler/spirv/spv.h"
#include "compiler/spirv/tests/harness.h"
#include "pipeline/layout.h"

namespace halfpipe::spirv::tests {
namespace {

using enum spv::Op;

/// The OpNop keeps the instruction before it from taking the number as an operand.
std::string by_number(spv::Op op, std::initializer_list<const char*> words)
{
   std::string text = "\nOpNop !" + std::to_string((words.size() + 1) << 16 | unsigned(op));
   for (const char* word : words)
      text += std::string(" ") + word;
   return text + '\n';
}

std::string stored(const char* value, const char* index)
{
   const std::string at = std::string("%at_") + (index + 1);
   return at + " = OpAccessChain %word_ptr %words " + index + "\nOpStore " + at + ' ' + value +
          '\n';
}

TEST(Replicate, ConstantsSpecializationsAndValues)
{
   const std::string declarations =
      R"(%uvec3 = OpTypeVector %uint 3
         %pair = OpTypeStruct %uvec3 %uvec3
         %table = OpTypeArray %pair %c3
         %special = OpSpecConstant %uint 1)" +
      by_number(OpConstantCompositeReplicateEXT, {"%uvec3", "%threes", "%c3"}) +
      by_number(OpConstantCompositeReplicateEXT, {"%pair", "%both", "%threes"}) +
      by_number(OpSpecConstantCompositeReplicateEXT, {"%uvec3", "%specials", "%special"});
   const std::string body =
      R"(%from = OpAccessChain %word_ptr %words %c3
         %given = OpLoad %uint %from)" +
      by_number(OpCompositeConstructReplicateEXT, {"%uvec3", "%givens", "%given"}) +
      by_number(OpCompositeConstructReplicateEXT, {"%table", "%all", "%both"}) +
      R"(%a = OpCompositeExtract %uint %all 2 1 2
         %b = OpCompositeExtract %uint %specials 1
         %c = OpCompositeExtract %uint %givens 2
      )" +
      stored("%a", "%c0") + stored("%b", "%c1") + stored("%c", "%c2");
   const Words module =
      from_assembly(body, declarations, "OpCapability !6024\nOpDecorate %special SpecId 4");
   EXPECT_EQ(run({Stage::Compute, module, "", {{4, 50}}}, {0, 0, 0, 77}), (Words{3, 50, 77, 77}));
}

TEST(Replicate, EveryPartHasTheValuesType)
{
   const Words module =
      from_assembly(by_number(OpCompositeConstructReplicateEXT, {"%mixed", "%x", "%c1"}),
                    "%mixed = OpTypeStruct %uint %float");
   EXPECT_TRUE(mentions(refusal(module), "is needed"));
}

TEST(Named, WhateverTheHeadersAge)
{
   const std::string matrix =
      by_number(OpTypeCooperativeMatrixKHR, {"%matrix", "%float", "%c3", "%c2", "%c2", "%c0"});
   const std::string why =
      refusal(from_assembly("%x = OpUndef %matrix", matrix, "OpCapability !6022"));
   EXPECT_TRUE(mentions(why, "unsupported: "));
   EXPECT_TRUE(mentions(why, "OpTypeCooperativeMatrixKHR is not supported"));
   EXPECT_TRUE(mentions(why, "not supported: CooperativeMatrixKHR"));
   EXPECT_TRUE(mentions(refusal(from_assembly("", "", "OpExecutionMode %main !5157")),
                        "ArithmeticPoisonKHR is not supported"));
}

TEST(Named, WhatACapabilityChangesIsNotPassedOver)
{
   const std::string bfloat = by_number(OpTypeFloat, {"%bfloat", "!16", "!0"});
   EXPECT_TRUE(
      mentions(refusal(from_assembly("%x = OpUndef %bfloat", bfloat, "OpCapability !5116")),
               "BFloat16TypeKHR"));
   EXPECT_TRUE(mentions(refusal(from_assembly("", "", "OpDecorate %buffer PerVertexKHR")),
                        "the decoration PerVertex"));
   EXPECT_TRUE(mentions(refusal(from_assembly("", "", "OpCapability !8000")), "number 8000"));
}

TEST(Unused, CapabilitiesTypesVariablesAndFunctions)
{
   const std::string decorations = R"(
      OpCapability RayQueryKHR
      OpCapability Float64
      OpCapability !6022
      OpEntryPoint RayGenerationKHR %other "other"
      OpExecutionMode %other RoundingModeRTZ 32
      OpDecorate %scene DescriptorSet 7
      OpDecorate %twin DescriptorSet 0
      OpDecorate %twin Binding 0)";
   const std::string declarations = R"(
      %double = OpTypeFloat 64
      %structure = OpTypeAccelerationStructureKHR
      %scene_ptr = OpTypePointer UniformConstant %structure
      %scene = OpVariable %scene_ptr UniformConstant
      %twin_ptr = OpTypePointer Uniform %block
      %twin = OpVariable %twin_ptr Uniform
      %link_ptr = OpTypePointer Private %scene_ptr
      %link = OpVariable %link_ptr Private %scene
      %other = OpFunction %void None %fn
      %start = OpLabel
      %seen = OpLoad %structure %scene
      %wide = OpConvertUToF %double %c1
      OpReturn
      OpFunctionEnd)";
   const Words module = from_assembly(stored("%c3", "%c0"), declarations, decorations);
   EXPECT_EQ(refusal(module), "");

   const std::array stages{StageSource{Stage::Compute, module}};
   const PipelineLayout layout = pipeline::default_layout(stages);
   ASSERT_EQ(layout.bindings.size(), 1);
   EXPECT_EQ(layout.bindings[0].type, DescriptorType::StorageBuffer);
   EXPECT_EQ(run(stages[0], {0}), Words{3});
}

TEST(Unused, DoublesKeepTheirPlaceInABuffer)
{
   const std::string declarations = R"(
      layout(binding = 0) buffer Data { double d; layout(row_major) dmat2 m; uint x; };
      void main() { dvec2 never; )";
   const Words module = from_glsl(Stage::Compute, declarations + "x += 5; }");
   EXPECT_EQ(run({Stage::Compute, module}, Words(13, 1)).back(), 6);
   EXPECT_TRUE(
      mentions(refusal(from_glsl(Stage::Compute, declarations + "x = uint(d); }")), "fp64"));
}

TEST(Unused, BindingsStayInTheLayoutWhereTheyFit)
{
   const auto bindings = [](const std::string& set) {
      const Words module = from_glsl(Stage::Compute, "layout(set = " + set + R"(, binding = 1)
         buffer Unused { uint y; };
         layout(binding = 0) buffer Data { uint x; };
         void main() { x = 1; })");
      return pipeline::default_layout(std::array{StageSource{Stage::Compute, module}}).bindings;
   };
   EXPECT_EQ(bindings("3").size(), 2);
   EXPECT_EQ(bindings("5").size(), 1);
}

TEST(Reflection, ACountOfDescriptorsDoesNotWrap)
{
   const std::string declarations = R"(
      %sampler = OpTypeSampler
      %many = OpConstant %uint 4194304
      %row = OpTypeArray %sampler %many
      %rows = OpTypeRuntimeArray %row
      %rows_ptr = OpTypePointer UniformConstant %rows
      %samplers = OpVariable %rows_ptr UniformConstant)";
   const Words module =
      from_assembly(stored("%c3", "%c0"), declarations, "OpDecorate %samplers Binding 1");
   const std::array stages{StageSource{Stage::Compute, module}};
   EXPECT_EQ(declared_layout(stages).bindings.at(1).count, UINT32_MAX);
   EXPECT_EQ(pipeline::default_layout(stages).bindings.size(), 1);
}

TEST(Unused, NarrowStorageOnAGpuWithout)
{
   const auto compiles = [](const std::string& statement) {
      const Words module = from_glsl(Stage::Compute, R"(
         #extension GL_EXT_shader_16bit_storage : require
         layout(binding = 0) buffer Data { uint x; uint16_t narrow; };
         void main() { )" + statement + "}");
      const std::vector<StageSource> stages{{Stage::Compute, module}};
      return compile({stages, pipeline::default_layout(stages)}, {.gpu = Gpu::A630})
         .value.has_value();
   };
   EXPECT_TRUE(compiles("x = 1;"));
   EXPECT_FALSE(compiles("x = uint(narrow);"));
   EXPECT_FALSE(compiles("narrow = uint16_t(x);"));
}

} // namespace
} // namespace halfpipe::spirv::tests
