// The reader's rows of docs/limits.md: a module at a limit compiles, and one past it is refused.

#include "compiler/glsl/assemble.h"
#include "compiler/spirv/size_limits.h"
#include "compiler/spirv/spv.h"
#include "compiler/spirv/tests/harness.h"
#include "util/format.h"

#include <pthread.h>

namespace halfpipe::spirv::tests {
namespace {

constexpr size_t stack_bytes = size_t{HALFPIPE_STACK_MB} << 20;

std::string refusal_on_small_stack(const Words& module)
{
   std::pair<const Words&, std::string> job(module, "");
   const auto work = [](void* pointer) -> void* {
      auto& [words, message] = *static_cast<decltype(job)*>(pointer);
      message = refusal(words);
      return nullptr;
   };
   pthread_attr_t attributes;
   pthread_attr_init(&attributes);
   pthread_attr_setstacksize(&attributes, stack_bytes);
   pthread_t thread{};
   EXPECT_EQ(pthread_create(&thread, &attributes, work, &job), 0);
   pthread_join(thread, nullptr);
   pthread_attr_destroy(&attributes);
   return job.second;
}

void expect_limit(const Words& within, const Words& past, std::string_view message)
{
   EXPECT_EQ(refusal_on_small_stack(within), "");
   EXPECT_TRUE(mentions(refusal_on_small_stack(past), message));
}

/// `pattern` for each number below `count`, which is its argument 0. Argument 1 is the next.
std::string repeated(uint32_t count, std::string_view pattern)
{
   std::string text;
   for (uint32_t i = 0; i < count; ++i)
      text += fmt::format(fmt::runtime(pattern), i, i + 1) + '\n';
   return text;
}

const std::string load = R"(
   %at = OpAccessChain %word_ptr %words %c0
   %x = OpLoad %uint %at
)";

TEST(Limits, WordsAndIds)
{
   const auto padded = [](size_t size) {
      constexpr size_t longest = spv::OpCodeMask;
      Words module = from_assembly("");
      while (const size_t length = std::min(size - module.size(), longest)) {
         module.push_back(length << spv::WordCountShift);
         module.resize(module.size() + length - 1);
      }
      return module;
   };
   expect_limit(padded(limits::module_words), padded(limits::module_words + 1),
                "limit of 16777216 words");

   const auto with_bound = [](uint32_t bound) {
      Words module = from_assembly("");
      module[3] = bound;
      return module;
   };
   expect_limit(with_bound(limits::ids), with_bound(limits::ids + 1), "limit of 4194304 ids");
}

TEST(Limits, Decorations)
{
   const auto decorated = [](uint32_t count) {
      return from_assembly("", "", repeated(count, "OpDecorate %c1 RelaxedPrecision"));
   };
   expect_limit(decorated(256), decorated(257), "limit of 256 decorations");

   const auto grouped = [](uint32_t members) {
      return from_assembly("", "%s = OpTypeStruct %uint",
                           repeated(256, "OpDecorate %group Flat") +
                              "%group = OpDecorationGroup\nOpGroupMemberDecorate %group " +
                              repeated(members, "%s {}"));
   };
   expect_limit(grouped(1000), grouped(1 << 14), "limit of 4194304 decorations");
}

TEST(Limits, TypesAndConstantsInEachOther)
{
   const auto types = [](uint32_t depth) {
      return from_assembly(
         fmt::format("%v = OpVariable %p Function %null\n%copy = OpLoad %t{} %v", depth),
         "%t0 = OpTypeInt 16 0\n" + repeated(depth, "%t{1} = OpTypeStruct %t{0}") +
            fmt::format("%p = OpTypePointer Function %t{0}\n"
                        "%null = OpConstantNull %t{0}",
                        depth));
   };
   expect_limit(types(255), types(257), "nest past the limit of 256");

   const auto constants = [](uint32_t depth) {
      return from_assembly(load + fmt::format("OpStore %at %k{}", depth),
                           "%k0 = OpSpecConstant %uint 1\n" +
                              repeated(depth, "%k{1} = OpSpecConstantOp %uint IAdd %k{0} %c1"));
   };
   expect_limit(constants(255), constants(257), "nest past the limit of 256");
}

TEST(Limits, ATypeThatDoublesAtEachLevel)
{
   const auto doubled = [](uint32_t depth) {
      return from_assembly(fmt::format("%x = OpUndef %t{}", depth),
                           "%t0 = OpTypeStruct\n" +
                              repeated(depth, "%t{1} = OpTypeStruct %t{0} %t{0}"));
   };
   expect_limit(doubled(19), doubled(20), "limit of 1048576 members");
}

TEST(Limits, Arrays)
{
   const auto array = [](const char* storage, uint32_t length) {
      return from_assembly("%x = OpCopyObject %p %v",
                           fmt::format("%n = OpConstant %uint {0}\n%big = OpTypeArray %uint %n\n"
                                       "%p = OpTypePointer {1} %big\n%v = OpVariable %p {1}",
                                       length, storage));
   };
   expect_limit(array("Private", limits::value_parts - 1), array("Private", limits::value_parts),
                "limit of 1048576 scalars");
   expect_limit(array("StorageBuffer", 1 << 29), array("StorageBuffer", (1 << 29) + 1),
                "limit of 2147483648");
}

TEST(Limits, Parameters)
{
   const auto passing = [](uint32_t length) {
      return from_assembly("%x = OpFunctionCall %void %callee %zeros", fmt::format(R"(
         %n = OpConstant %uint {}
         %big = OpTypeArray %uint %n
         %zeros = OpConstantNull %big
         %takes = OpTypeFunction %void %big
         %callee = OpFunction %void None %takes
         %given = OpFunctionParameter %big
         %start = OpLabel
         OpReturn
         OpFunctionEnd)",
                                                                                   length));
   };
   expect_limit(passing(65535), passing(65536), "limit of 65535 scalars");
}

TEST(Limits, WorkThatOutgrowsTheModule)
{
   const auto inserting = [](uint32_t count) {
      return from_assembly(repeated(count, "%a{1} = OpCompositeInsert %big %c1 %a{0} {0}"),
                           "%n = OpConstant %uint 1000000\n%big = OpTypeArray %uint %n\n"
                           "%a0 = OpConstantNull %big");
   };
   expect_limit(inserting(2), inserting(70), "limit of 67108864 steps");

   // Each block of a chain also leads back to its start, which must be shown to dominate it.
   const auto latches = [](uint32_t count) {
      return from_assembly(
         load + "%again = OpIEqual %bool %x %c1\nOpBranch %b0\n" +
         repeated(count, "%b{0} = OpLabel\nOpBranchConditional %again %b0 %b{1}") +
         fmt::format("%b{} = OpLabel", count));
   };
   expect_limit(latches(1000), latches(12000), "limit of 67108864 steps");
}

TEST(Limits, LoopsWithSeveralEntries)
{
   const auto kernel = [](uint32_t count) {
      const std::string loops = repeated(count, R"(
         %before{0} = OpLabel
         OpBranchConditional %any %a{0} %b{0}
         %a{0} = OpLabel
         OpBranch %b{0}
         %b{0} = OpLabel
         OpBranchConditional %any %a{0} %before{1})");
      return glsl::assemble_spirv(fmt::format(R"(
         OpMemoryModel Physical64 OpenCL
         OpEntryPoint Kernel %main "main"
         %void = OpTypeVoid
         %bool = OpTypeBool
         %fn = OpTypeFunction %void
         %any = OpConstantFalse %bool
         %main = OpFunction %void None %fn
         {}
         %before{} = OpLabel
         OpReturn
         OpFunctionEnd)",
                                              loops, count),
                                  "test.spvasm");
   };
   expect_limit(kernel(256), kernel(257), "several entries pass the limit of 256");
}

/// Level `i` is entered from block %in{i}, and left to block %out{i}. %bits0 is uniform, which no
/// load from the buffer is, so conditions made from it need no room on the branch stack.
Words nested(uint32_t depth, std::string_view level)
{
   return from_assembly(
      load + "%bits0 = OpArrayLength %uint %buffer 0\nOpBranch %in0\n" + repeated(depth, level) +
      fmt::format("%in{0} = OpLabel\nOpStore %at %c1\nOpBranch %out{0}\n", depth) +
      "%out0 = OpLabel");
}

TEST(Limits, ControlFlow)
{
   const std::string header = R"(
      %in{0} = OpLabel
      %bits{1} = OpIMul %uint %bits{0} %bits0
      %taken{0} = OpULessThan %bool %bits{1} %bits0
   )";
   const std::string branch = header + R"(
      OpSelectionMerge %merge{0} None
      OpBranchConditional %taken{0} %in{1} %merge{0}
      %out{1} = OpLabel
      OpBranch %merge{0}
      %merge{0} = OpLabel
      OpBranch %out{0})";
   const std::string loop = header + R"(
      OpLoopMerge %merge{0} %out{1} None
      OpBranchConditional %taken{0} %in{1} %merge{0}
      %out{1} = OpLabel
      OpBranch %in{0}
      %merge{0} = OpLabel
      OpBranch %out{0})";
   expect_limit(nested(1023, branch), nested(1025, branch), "nests past the limit of 2048");
   expect_limit(nested(500, loop), nested(1025, loop), "nests past the limit of 2048");
}

} // namespace
} // namespace halfpipe::spirv::tests
