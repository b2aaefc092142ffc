// Pipelines that between them fill most of a result, and fold inexact and denormal constants.

#pragma once

#include "pipeline/tests/glsl_pipeline.h"

namespace halfpipe::library {

inline pipeline::GlslPipeline graphics_sample()
{
   return {{Stage::Vertex, R"(
      layout(location = 0) in vec4 position;
      layout(location = 0) out vec2 uv;
      layout(location = 1) flat out int kind;
      layout(push_constant) uniform P { mat4 transform; };
      void main() { gl_Position = transform * position; uv = position.zw; kind = gl_VertexIndex; })"},
           {Stage::Fragment, R"(
      layout(location = 0) in vec2 uv;
      layout(location = 1) flat in int kind;
      layout(location = 0) out mediump vec4 color;
      layout(set = 1, binding = 3) uniform mediump sampler2D picture;
      void main() { if (kind == 7) discard; color = texture(picture, uv) * gl_PointCoord.x; })"}};
}

inline pipeline::GlslPipeline compute_sample()
{
   // In variables, so that the folding is ours and not glslang's.
   return {{Stage::Compute, R"(
      layout(local_size_x = 8, local_size_y = 2) in;
      layout(binding = 1) buffer B { float x[]; };
      void main() {
         float third = 0.333333343, tiny = 1e-30, zero = 0.0;
         int large = 16777217;
         x[gl_LocalInvocationIndex + 8] = third * 1.1;
         x[0] = third + 100.0;
         x[1] = float(large);
         x[2] = tiny * 1e-10;
         x[7] *= 1e-40;
         x[3] = zero / zero;
         x[4] = exp2(third);
         x[5] = uintBitsToFloat(packHalf2x16(vec2(third, tiny)));
      })"}};
}

} // namespace halfpipe::library
