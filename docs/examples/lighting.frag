#version 450
// A textured surface under one light. The colour work is mediump, so it runs in 16 bits.

precision mediump float;

layout(binding = 0) uniform Light {
   vec3 direction;
   float ambient;
   vec3 color;
} light;
layout(binding = 1) uniform mediump sampler2D albedo;

layout(location = 0) in highp vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;

void main()
{
   vec4 surface = texture(albedo, uv);
   float diffuse = max(dot(normalize(normal), -normalize(light.direction)), 0.0);
   color = vec4(surface.rgb * (light.ambient + diffuse * light.color), surface.a);
}
