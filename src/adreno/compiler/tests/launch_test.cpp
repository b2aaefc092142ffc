// What a program asks of its driver. Each shader is executed with just that, and must go wrong with
// less.

#include "adreno/compiler/tests/shaders.h"

namespace halfpipe::adreno {
namespace {

using Source = ConstantLoad::Source;

constexpr Gpu every_kind_of_gpu[] = {Gpu::A618, Gpu::A650, Gpu::A660, Gpu::A740, Gpu::A750};

class TestPipeline : public Pipeline {
public:
   explicit TestPipeline(const Sources& sources) : module_(glsl::compile(sources))
   {
      stages = module_.pipeline().stages;
      layout = reflect_layout(stages).value.value();
   }

   /// Its first program.
   Compiled run(const Options& options = {}) const
   {
      expect_agreement(*this, options);
      return {compile(*this, options).value.value().programs.at(0),
              isa::gpu_info(options.gpu).generation};
   }

   /// Expects that a run fails, for a reason with these words, once its first program is changed.
   void expect_failure(const char* words, const std::function<void(Program&)>& change,
                       Gpu gpu = Gpu::A660) const
   {
      const verify::Judgement judgement = verify::judge(
         {.read = [&](auto fidelity) { return pipeline::read(*this, {.gpu = gpu}, fidelity); },
          .generate_code =
             [&](const pipeline::Unit& unit) {
                CompiledPipeline compiled = pipeline::generate_code(unit);
                change(compiled.programs.at(0));
                return compiled;
             }});
      EXPECT_EQ(judgement.verdict, verify::Verdict::Differ) << words;
      EXPECT_PRED_FORMAT2(testing::IsSubstring, words, judgement.reason);
   }

private:
   glsl::Program module_;
};

Sources vertex(const std::string& body, const std::string& declarations = "")
{
   return {{Stage::Vertex, "#version 460\n" + declarations + "\nvoid main() { " + body + " }\n"}};
}

/// T, S, B and U, for textures, samplers, storage and uniform buffers.
std::string letters_of(const BindlessKinds& kinds)
{
   return fmt::format("{}{}{}{}", kinds.textures ? "T" : "", kinds.samplers ? "S" : "",
                      kinds.storage ? "B" : "", kinds.uniform_buffers ? "U" : "");
}

ConstantLoad& load_of(Program& program, DriverValue first)
{
   for (ConstantLoad& load : program.constant_loads) {
      if (load.source == Source::DriverValues && load.offset == 4 * static_cast<uint32_t>(first))
         return load;
   }
   throw std::logic_error("no load starts at that driver value");
}

ptrdiff_t buffer_loads(const Program& program)
{
   return std::ranges::count(program.constant_loads, Source::UniformBuffer, &ConstantLoad::source);
}

TEST(Launch, DeclaresTheSlotsThatAreRead)
{
   const TestPipeline fetched(
      fragment("c = vec4(v.y, f, 0, 0);", "layout(location = 1) flat in float f;"));
   const Compiled code = fetched.run({.gpu = Gpu::A740});
   EXPECT_EQ(code.read_slots, 0b1'0010U);
   fetched.expect_failure("slot 4 is read", [](Program& p) { p.read_slots.reset(4); });

   const TestPipeline prefetched(fragment("c = texture(t, v.zw);"));
   EXPECT_EQ(prefetched.run().prefetches.size(), 1U);
   EXPECT_EQ(prefetched.run().read_slots, 0b1100U);
   prefetched.expect_failure("slot 3 is read", [](Program& p) { p.read_slots.reset(3); });
}

TEST(Launch, DeclaresTheKindsOfDescriptor)
{
   EXPECT_EQ(letters_of(TestPipeline(fragment("c = v;")).run().bindless), "");
   for (const char* body : {"c = texture(t, v.xy);", "c = textureLod(t, v.xy, 1);"}) {
      const TestPipeline sampling(fragment(body));
      EXPECT_EQ(letters_of(sampling.run().bindless), "TS");
      sampling.expect_failure("textures", [](Program& p) { p.bindless.textures = false; });
      sampling.expect_failure("samplers", [](Program& p) { p.bindless.samplers = false; });
   }

   const TestPipeline buffers(compute("a[i] *= k;", "layout(binding = 1) uniform U { float k; };"));
   EXPECT_EQ(letters_of(buffers.run().bindless), "B");
   EXPECT_EQ(letters_of(buffers.run({.gpu = Gpu::A750}).bindless), "BU");
   buffers.expect_failure("storage", [](Program& p) { p.bindless.storage = false; });
   buffers.expect_failure(
      "uniform buffers", [](Program& p) { p.bindless.uniform_buffers = false; }, Gpu::A750);
}

TEST(Launch, PrivateMemoryGoesByWaveOnlyWithScalarAccesses)
{
   const TestPipeline scalars(
      compute("float big[300]; for (int k = 0; k < 256 + (n[0] & 7); ++k) big[k] = a[k];"
              "b[i] = big[n[i] & 255];"));
   EXPECT_TRUE(scalars.run().private_by_wave);

   const TestPipeline vectors(compute(
      "vec4 big[99]; for (int k = 0; k < 64 + (n[0] & 7); ++k) big[k] = vec4(a[k], k, 1, 2);"
      "b[i] = dot(big[n[i] & 63], vec4(1));"));
   EXPECT_FALSE(vectors.run().private_by_wave);
   vectors.expect_failure("laid out by wave", [](Program& p) { p.private_by_wave = true; });
}

TEST(Launch, DeclaresTheSystemValuesOfAFragment)
{
   const TestPipeline values(fragment("c = vec4(gl_FragCoord.yz, gl_FrontFacing, v.x);"));
   const Compiled code = values.run({.gpu = Gpu::A740});
   EXPECT_EQ(code.frag_coord_mask, 0b0110);
   EXPECT_EQ(code.system_value_registers, 4 + 1 + 2);
   values.expect_failure("undefined", [](Program& p) { p.frag_coord_mask = 0b0100; });
   values.expect_failure("undefined", [](Program& p) { p.frag_coord_mask = 0b0010; });
   values.expect_failure(
      "take 7 registers", [](Program& p) { --p.system_value_registers; }, Gpu::A740);
   TestPipeline(fragment("c = gl_FragCoord.xxxx;"))
      .expect_failure("has no register", [](Program& p) { p.frag_coord_mask = 0b0101; });
}

TEST(Launch, ASecondBlendSourceIsNoAttachment)
{
   TestPipeline dual(fragment("c = v; d = v.wzyx;", "layout(location = 0, index = 1) out vec4 d;"));
   EXPECT_TRUE(dual.run().dual_source_blend);
   dual.key.color_attachments = 1;
   EXPECT_FALSE(dual.run().dual_source_blend);
   dual.expect_failure("no colour 1", [](Program& p) { p.dual_source_blend = true; });

   const TestPipeline two(fragment("c = v; d = v.wzyx;", "layout(location = 1) out vec4 d;"));
   EXPECT_FALSE(two.run().dual_source_blend);
}

TEST(Launch, PassesOnTheDepthLayout)
{
   for (const auto& [name, layout] :
        {std::pair("any", DepthLayout::Any), std::pair("greater", DepthLayout::Greater),
         std::pair("less", DepthLayout::Less), std::pair("unchanged", DepthLayout::Unchanged)}) {
      const TestPipeline depth(
         fragment("c = v; gl_FragDepth = gl_FragCoord.z;",
                  fmt::format("layout(depth_{}) out float gl_FragDepth;", name)));
      EXPECT_EQ(depth.run().depth_layout, layout);
   }
}

TEST(Launch, TheSimulatorRefusesModesThatItLacks)
{
   const TestPipeline plain(compute("b[i] = a[i];"));
   for (bool HardwareModes::*mode :
        {&HardwareModes::constant_demotion, &HardwareModes::merged_registers,
         &HardwareModes::isam_gl_mode, &HardwareModes::instance_id_includes_first})
      plain.expect_failure("does not model", [&](Program& p) { p.modes.*mode ^= true; });
}

TEST(Launch, DrawParametersLieWhereAnIndirectDrawWritesThem)
{
   const std::string body = "gl_Position = vec4(gl_InstanceIndex, gl_DrawID, gl_BaseVertex, 1)";
   const TestPipeline alone(vertex(body + ";"));
   const TestPipeline with_small(
      vertex(body + " * k;", "layout(binding = 0) uniform U { vec4 k; };"));
   const TestPipeline with_large(
      vertex(body + " * m * 1.234;", "layout(push_constant) uniform P { mat4 m; };"));
   for (const Gpu gpu : every_kind_of_gpu) {
      for (const TestPipeline* each : {&alone, &with_small, &with_large}) {
         Compiled code = each->run({.gpu = gpu});
         EXPECT_EQ(load_of(code, DriverValue::DrawId).first_word, 4U);
      }
   }
   EXPECT_EQ(with_small.run().const_length, 4U);

   for (const uint32_t word : {0, 16}) {
      alone.expect_failure("from c1 to c3",
                           [&](Program& p) { load_of(p, DriverValue::DrawId).first_word = word; });
   }
   alone.expect_failure("from c1 to c3",
                        [](Program& p) { load_of(p, DriverValue::DrawId).offset -= 4; });
   TestPipeline(vertex("gl_Position = vec4(0);")).expect_failure("can hang", [](Program& p) {
      p.const_length = 0;
   });
}

TEST(Launch, GroupCountsHaveAVec4OfTheirOwn)
{
   TestPipeline groups(compute(
      "for (int k = 0; k < 3; ++k)"
      "   n[3 * gl_GlobalInvocationID.x + k] = int(gl_NumWorkGroups[k] + 9 * gl_WorkGroupID[k]);"));
   groups.key.dispatch_base = true;
   for (const Gpu gpu : every_kind_of_gpu)
      groups.run({.gpu = gpu});
   Compiled code = groups.run();
   EXPECT_EQ(load_of(code, DriverValue::BaseGroupX).words, 4U);
   groups.expect_failure("a vec4 of their own",
                         [](Program& p) { load_of(p, DriverValue::GroupCountX).words = 8; });
}

TEST(Launch, ThePreambleCopiesBuffersThatAreUpdatedAfterBind)
{
   TestPipeline mixed(compute(
      "b[i] = a[i] * bound.y + late[5].z * 1.234 + late[n[i] & 7].x + pushed + sin(late[1].x);",
      "layout(push_constant) uniform P { float pushed; };"
      "layout(binding = 1) uniform U { vec4 bound; };"
      "layout(set = 2, binding = 1) uniform L { vec4 skipped[3]; vec4 late[8]; };"));
   EXPECT_EQ(mixed.run().count(Opcode::ldc_k), 0);
   mixed.key.update_after_bind_sets = 1 << 2;
   for (const Gpu gpu : every_kind_of_gpu) {
      for (const bool no_preamble : {false, true}) {
         const Compiled code = mixed.run({.gpu = gpu, .stress = {.no_preamble = no_preamble}});
         EXPECT_EQ(buffer_loads(code), gpu == Gpu::A750 ? 0 : 1);
         EXPECT_GE(code.count(Opcode::ldc_k), 1);
         EXPECT_EQ(code.count(Opcode::ldc), 0);
      }
   }
}

TEST(Launch, BuffersBeyondTheImmediatesOfACopyAreStillNotLoadedByTheDriver)
{
   TestPipeline far(vertex("gl_Position = far[300] * u[299].one + far[255] * gl_InstanceIndex;",
                           "layout(binding = 1) uniform U { vec4 far[301]; };"
                           "layout(binding = 2) uniform V { float one; } u[300];"));
   far.key.update_after_bind_sets = 1;
   for (const Gpu gpu : every_kind_of_gpu) {
      for (const bool no_preamble : {false, true})
         EXPECT_EQ(buffer_loads(far.run({.gpu = gpu, .stress = {.no_preamble = no_preamble}})), 0);
   }
}

TEST(Launch, DescriptorsMayLieWhereTheDriverSays)
{
   TestPipeline placed(fragment(
      "c = texture(t, v.xy) * u[1].k + late + texture(many[which & 1], v.zw) + s[which & 1].x;",
      "layout(binding = 1) uniform U { vec4 k; } u[2];"
      "layout(binding = 2) uniform sampler2D many[2];"
      "layout(set = 1, binding = 0) uniform L { vec4 late; int which; };"
      "layout(set = 1, binding = 1) readonly buffer S { float x; } s[2];"));
   placed.layout.places = {{.set = 1, .binding = 1, .table = 0, .first = 1, .stride = 3},
                           {.set = 0, .binding = 2, .table = 4, .first = 300, .stride = 5},
                           {.set = 0, .binding = 0, .table = 2, .first = 40, .stride = 2},
                           {.set = 1, .binding = 0, .table = 0, .first = 0, .stride = 1},
                           {.set = 0, .binding = 1, .table = 0, .first = 7, .stride = 2}};
   for (const Gpu gpu : every_kind_of_gpu)
      placed.run({.gpu = gpu});
   EXPECT_EQ(placed.run().prefetches.at(0).texture, 40);

   // It is the set that is updated after bind, and not the table.
   placed.key.update_after_bind_sets = 1 << 1;
   const Compiled code = placed.run();
   ASSERT_EQ(buffer_loads(code), 1);
   EXPECT_EQ(
      std::ranges::find(code.constant_loads, Source::UniformBuffer, &ConstantLoad::source)->entry,
      9U);
}

} // namespace
} // namespace halfpipe::adreno
