#version 310 es
precision mediump float;

layout(location = 0) in highp vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Frame {
   highp float seconds;
};

float ripple(vec2 centre)
{
   float reach = distance(uv, centre);
   float phase = 32.0 * reach - 2.0 * seconds;
   return sin(phase) / (1.0 + 4.0 * reach);
}

void main()
{
   float height = ripple(vec2(0.25, 0.375)) + ripple(vec2(0.75, 0.625));
   vec3 water = mix(vec3(0.02, 0.2, 0.35), vec3(0.2, 0.6, 0.7), 0.5 + 0.5 * height);
   color = vec4(water + 0.3 * smoothstep(0.2, 1.2, height), 1.0);
}
