#include "compiler/spirv/tests/harness.h"

#include "compiler/glsl/assemble.h"
#include "compiler/glsl/glsl.h"
#include "compiler/spirv/kernel.h"
#include "compiler/spirv/reflect.h"
#include "execution/interpreter/engine.h"
#include "pipeline/layout.h"
#include "util/error.h"

namespace halfpipe::spirv::tests {

Words from_glsl(Stage stage, const std::string& source)
{
   const std::array sources{glsl::Source{stage, "#version 450\n" + source, "test.glsl"}};
   return glsl::compile(sources, {.dialect = glsl::Dialect::Vulkan}).stages[0].spirv;
}

Words from_assembly(const std::string& body, const std::string& declarations,
                    const std::string& decorations, Stage stage)
{
   const std::string models[] = {"Vertex", "Fragment", "GLCompute"};
   const std::string text = R"(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint )" + models[static_cast<size_t>(stage)] +
                            R"( %main "main"
      )" + (stage == Stage::Compute ? "OpExecutionMode %main LocalSize 1 1 1" : "") +
                            R"(
      OpDecorate %array ArrayStride 4
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %buffer DescriptorSet 0
      OpDecorate %buffer Binding 0
      )" + decorations + R"(
      %void = OpTypeVoid
      %bool = OpTypeBool
      %uint = OpTypeInt 32 0
      %float = OpTypeFloat 32
      %fn = OpTypeFunction %void
      %array = OpTypeRuntimeArray %uint
      %block = OpTypeStruct %array
      %block_ptr = OpTypePointer StorageBuffer %block
      %array_ptr = OpTypePointer StorageBuffer %array
      %word_ptr = OpTypePointer StorageBuffer %uint
      %c0 = OpConstant %uint 0
      %c1 = OpConstant %uint 1
      %c2 = OpConstant %uint 2
      %c3 = OpConstant %uint 3
      %buffer = OpVariable %block_ptr StorageBuffer
      )" + declarations + R"(
      %main = OpFunction %void None %fn
      %entry = OpLabel
      %words = OpAccessChain %array_ptr %buffer %c0
      )" + body + R"(
      OpReturn
      OpFunctionEnd)";
   return glsl::assemble_spirv(text, "test.spvasm");
}

Words run(const StageSource& source, Words buffer, uint32_t groups, pipeline::Fidelity fidelity)
{
   const KernelInterface interface =
      is_kernel_module(source.spirv)
         ? kernel_interface(source)
         : KernelInterface{.layout = pipeline::default_layout({&source, 1})};
   pipeline::Unit unit = pipeline::read({{source}, interface.layout}, {.validate = true}, fidelity);
   pipeline::run_passes(unit);

   const device::Memory memory{reinterpret_cast<uint8_t*>(buffer.data()), 4 * buffer.size()};
   device::AddressSpace addresses;
   device::Bindings bindings;
   bindings.addresses = &addresses;
   bindings.at(0, 0).buffer = memory;
   bindings.push_constants.resize(interface.layout.push_constant_bytes);
   const uint64_t address = addresses.map(memory);
   for (const KernelArgument& argument : interface.arguments)
      std::memcpy(&bindings.push_constants[argument.offset], &address, sizeof(address));
   device::dispatch(*interp::make_engine(std::move(unit)), bindings,
                    {.count = {groups, 1, 1}, .workgroup_size = {1, 1, 1}});
   return buffer;
}

Words run(const StageSource& source, const Words& buffer, uint32_t groups)
{
   Words result = run(source, buffer, groups, pipeline::Fidelity::Reference);
   if (result != run(source, buffer, groups, pipeline::Fidelity::Fast))
      fail("the result changes with the passes");
   return result;
}

testing::AssertionResult mentions(const std::string& message, std::string_view words)
{
   if (message.find(words) != std::string::npos)
      return testing::AssertionSuccess();
   return testing::AssertionFailure() << "'" << message << "' lacks '" << words << "'";
}

std::string refusal(const Words& module, Stage stage)
try {
   entry_points(module);
   const std::vector<StageSource> stages{{stage, module}};
   const Result<CompiledPipeline> code =
      compile({stages, pipeline::default_layout(stages)}, {.validate = true});
   if (code.value)
      return "";
   const Diagnostic& why = code.diagnostics.at(0);
   EXPECT_FALSE(mentions(why.message, "internal error")) << why.message;
   return (why.unsupported ? "unsupported: " : "") + why.message;
} catch (const Unsupported& error) {
   return fmt::format("unsupported: {}", error.what());
} catch (const Error& error) {
   return error.what();
}

} // namespace halfpipe::spirv::tests
