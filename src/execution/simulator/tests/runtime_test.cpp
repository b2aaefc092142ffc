// What the runtime does for launch state that only the newer GPUs have.

#include "adreno/isa/assemble.h"
#include "execution/simulator/runtime/fragment_stage.h"
#include "execution/simulator/workgroup.h"

#include <gtest/gtest.h>

namespace halfpipe::runtime {
namespace {

TEST(Runtime, GivesPushConstantsAndByteDescriptors)
{
   const char* text = R"(
      shps #body
      getone #body
      stsc.u32 c[0], 0, 4
      (sy)(ss)shpe
      body: (jp)mov.u16u16 hr2.x, hc0.x
      mov.u32u32 r0.x, 5
      (rpt4)nop
      stib.b.typed.1d.u16.4.imm.base7 hr2.x, r0.x, 3
      end)";
   const CompiledPipeline pipeline = {
      .gpu = Gpu::A750,
      .programs = {{.stage = Stage::Compute,
                    .code = isa::assemble(text, "", isa::Generation::A7xx),
                    .footprint = 2,
                    .const_length = 4,
                    .early_preamble = true,
                    .bindless = {.storage = true}}},
      .descriptors = {{{.type = DescriptorType::StorageBuffer, .count = 2}, 7, 0, 2}}};
   device::Allocation buffer(8);
   device::Bindings bindings;
   bindings.at(0, 0, 1).buffer = buffer.memory();

   LoadedProgram loaded(pipeline, pipeline.programs[0], {});
   sim::Workgroup workgroup(loaded.executable, loaded.resources, {1, 1, 1});
   // The preamble runs again for each dispatch.
   for (const uint8_t byte : {0x12, 0x34}) {
      bindings.push_constants = {byte, 0, 0, 0};
      loaded.begin({.bindings = &bindings});
      workgroup.run({});
      EXPECT_EQ(buffer.memory().load(0, 8), uint64_t{byte} << 40);
   }
}

TEST(Runtime, TakesAnAliasedColorFromItsAlias)
{
   const char* text = R"(
      shps #body
      getone #body
      alias.rt.b16.0 rt1.y, h(0x3c00)
      (sy)(ss)shpe
      body: (jp)(rpt1)mov.f16f16 hr0.x, h(2.0)
      end)";
   const CompiledPipeline pipeline = {
      .gpu = Gpu::A750,
      .programs = {{.stage = Stage::Fragment,
                    .code = isa::assemble(text, "", isa::Generation::A7xx),
                    .footprint = 1,
                    .outputs = {{Output::Kind::Color, 1, {0, true}, 0b0011}},
                    .early_preamble = true,
                    .aliased_colors = 0b0010'0000}}};
   const device::Bindings bindings;
   device::Launch launch = {.bindings = &bindings};
   launch.color_types[1] = device::NumericType::Float;
   const auto batch = std::make_unique<device::QuadBatch>();
   const auto outputs = std::make_unique<device::QuadOutputs>();
   batch->quads = 1;
   batch->coverage[0] = 1;

   const auto stage = std::make_unique<FragmentStage>(pipeline, pipeline.programs[0], Options{});
   stage->begin(launch);
   stage->shade(*batch, *outputs, launch);
   EXPECT_EQ(outputs->colors[1][0].bits[0], std::bit_cast<uint32_t>(2.0f));
   EXPECT_EQ(outputs->colors[1][1].bits[0], std::bit_cast<uint32_t>(1.0f));
   EXPECT_FALSE(sim::has_invocation(outputs->colors[1][1].undefined, 0));
}

} // namespace
} // namespace halfpipe::runtime
