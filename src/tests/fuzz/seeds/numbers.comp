#version 450
// Each size of number, in each kind of memory and across a subgroup.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int n = 3;
layout(buffer_reference) buffer Link;
layout(buffer_reference) buffer Link { Link next; uint value; };
layout(push_constant) uniform Push { Link first; int16_t step; };
layout(binding = 0, row_major) uniform Table { mat3x2 m; vec4 rows[n]; } tables[2];
layout(binding = 1) buffer Data { int64_t l; f16vec2 h; uint16_t s; float f; uint u[]; };
shared uint counts[n * 2 + 1];

void main()
{
   const uint id = gl_GlobalInvocationID.x;
   for (Link at = first; uint64_t(at) != 0; at = at.next)
      atomicAdd(counts[at.value], atomicMax(u[id], at.value));
   barrier();
   uint8_t b = uint8_t(s);
   l = l * step / int64_t(f) + findMSB(counts[1]) + (l >> b);
   b = subgroupInclusiveAdd(b) ^ uint8_t(bitfieldExtract(id, 2, n));
   s = min(subgroupShuffle(s, id), uint16_t(subgroupBallotBitCount(subgroupBallot(f < 0))));
   h = fma(sin(h), subgroupQuadSwapDiagonal(h), f16vec2(tables[id].m * tables[1].rows[b].xyz));
   f = ldexp(subgroupClusteredMax(f, 4), int(l)) + unpackHalf2x16(u[2]).y;
   switch (subgroupAllEqual(l) ? u.length() : int(gl_SubgroupID)) {
   case 1: u[0] = packUnorm4x8(vec4(h, f, s));
   case 2: return;
   default: u[1] = uint(subgroupMul(l));
   }
}
