// The target `scripts` is linked with these in place of the GLSL front end, so that it does not
// spend its time in glslang. Every program is the one that seeds/commands.shader_test is for.

#include "compiler/glsl/assemble.h"
#include "compiler/glsl/glsl.h"
#include "util/error.h"

namespace halfpipe::glsl {
namespace {

ProgramInterface fixed_interface()
{
   using Kind = Resource::Kind;
   const Field vector{.name = "v", .scalar = Scalar::Int, .rows = 3};
   const Field matrix{.name = "m", .offset = 16, .rows = 4, .columns = 4};
   const Field structs{
      .name = "s", .offset = 80, .dimensions = {{2, 80}}, .members = {vector, matrix}};
   Field projection = matrix;
   projection.name = "gl_ProjectionMatrix";
   return {
      .uniforms = {vector, matrix, structs, projection},
      .default_uniforms = std::vector<uint8_t>(240),
      .resources = {{.kind = Kind::Sampler,
                     .descriptor = {sampler_set, 0, 2},
                     .field = {.name = "t", .dimensions = {{2, 1}}}},
                    {.kind = Kind::UniformBlock,
                     .descriptor = {uniform_set, 1, 2},
                     .field = {.name = "B", .dimensions = {{2, 1}}, .members = {vector, matrix}},
                     .bytes = 80,
                     .has_instance_name = true}},
      .vertex_inputs = {{"piglit_vertex", 0}, {"a", 1}},
   };
}

} // namespace

Program compile(std::span<const Source> sources, const Options&)
{
   if (sources.empty())
      fail("the program has no shader");
   Program program{.interface = fixed_interface()};
   for (const Source& source : sources)
      program.stages.push_back({source.stage});
   return program;
}

Pipeline Program::pipeline() const
{
   return {.key = key};
}

std::vector<uint32_t> assemble_spirv(std::string_view, const std::string&, unsigned, unsigned)
{
   return {};
}

} // namespace halfpipe::glsl
