#version 450
// assumes: The preloaded local id counts x first, then y, then z, in the order of the fibers. So
//    the local index that is computed from it is the fiber's number in its wave.
// used by: src/adreno/compiler/select/io.cpp: select_local_index
// used by: src/adreno/nir/lower_system_values.cpp: load_local_invocation_index
// result: a ballot of fibers 0 to 31
// result: a ballot of fibers 32 to 63
// result: a ballot of fibers 64 to 95
// result: a ballot of fibers 96 to 127
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 8, local_size_y = 4, local_size_z = 4) in;
struct Row { uvec4 results, right; };
layout(binding = 0) writeonly buffer Rows { Row rows[]; };

void probe(uint bit, uvec4 expected)
{
   uvec4 ballot = subgroupBallot((gl_LocalInvocationIndex >> bit & 1u) != 0u);
   if (subgroupElect())
      rows[bit] = Row(ballot, uvec4(equal(ballot, expected)));
}

void main()
{
   probe(0u, uvec4(0xaaaaaaaau));      // case: bit 0 of x
   probe(1u, uvec4(0xccccccccu));      // case: bit 1 of x
   probe(2u, uvec4(0xf0f0f0f0u));      // case: bit 2 of x
   probe(3u, uvec4(0xff00ff00u));      // case: bit 0 of y
   probe(4u, uvec4(0xffff0000u));      // case: bit 1 of y
   probe(5u, uvec4(0u, ~0u, 0u, ~0u)); // case: bit 0 of z
   probe(6u, uvec4(0u, 0u, ~0u, ~0u)); // case: bit 1 of z
}
