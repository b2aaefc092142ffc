#version 450
// The vertex stage that goes with lighting.frag.

layout(push_constant) uniform Object {
   mat4 to_clip;
   mat3 to_world;
} object;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 0) out vec2 uv;
layout(location = 1) out mediump vec3 normal;

void main()
{
   gl_Position = object.to_clip * vec4(position, 1.0);
   normal = object.to_world * vertex_normal;
   uv = vertex_uv;
}
