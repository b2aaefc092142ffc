#version 460
// The built-ins of a vertex shader, and inputs and outputs that are composites.
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_multiview : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
struct Pair { vec2 a; float b[2]; };
layout(location = 0) in mat3 m;
layout(location = 3, component = 1) in i16vec2 narrow;
layout(location = 0) out Block { flat int64_t wide; Pair pair; } block;
layout(location = 5) invariant out f16vec3 rows[2];
out float gl_ClipDistance[2];
Pair kept = {{1, 2}, {3, 4}};

void main()
{
   kept.b[gl_InstanceIndex] = determinant(m);
   block.pair = kept;
   block.wide = gl_DrawID * narrow.x + gl_BaseVertex;
   rows[gl_ViewIndex] = f16vec3(inverse(m)[narrow.y]);
   gl_Position = vec4(m[0], gl_VertexIndex);
   gl_PointSize = gl_ClipDistance[1] = m[1].z;
   gl_Layer = gl_ViewportIndex = gl_BaseInstance;
}
