#version 450
// assumes: rcp is within 2.5 ulp, so that the quotient which is estimated from it is never too
//    large.
// used by: src/adreno/nir/rules/expand_division.py: short_reciprocal
// result: the quotient
// result: the remainder
// result: how many of the next 1024 divisors give a wrong quotient

layout(local_size_x = 6) in;
struct Row { uvec4 results, right; };
layout(binding = 0) writeonly buffer Rows { Row rows[]; };

// The dividend, the divisor, the quotient and the remainder.
const uvec4 cases[] = {
   uvec4(0xffffffffu, 1u, 0xffffffffu, 0u),         // case: 2^32 - 1 by 1
   uvec4(0xffffffffu, 7u, 613566756u, 3u),          // case: 2^32 - 1 by 7
   uvec4(0xffffffffu, 858993460u, 4u, 858993455u),  // case: 2^32 - 1 by just over a fifth of it
   uvec4(0xfffffffeu, 0xffffffffu, 0u, 0xfffffffeu), // case: 2^32 - 2 by 2^32 - 1
   uvec4(0xfffe0001u, 0xffffu, 0xffffu, 0u),        // case: the square of 65535 by 65535
   uvec4(0x80000000u, 16777217u, 127u, 16777089u),  // case: 2^31 by 2^24 + 1
};

bool is_quotient(uint quotient, uint a, uint b)
{
   uint high, low;
   umulExtended(quotient, b, high, low);
   return high == 0u && low <= a && a - low < b;
}

void main()
{
   uvec4 given = cases[gl_LocalInvocationID.x];
   uint wrong = 0u;
   for (uint i = 1u; i <= 1024u; ++i) {
      uint divisor = max(given.y + i, 1u);
      wrong += uint(!is_quotient(given.x / divisor, given.x, divisor));
   }
   uvec3 results = uvec3(given.x / given.y, given.x % given.y, wrong);
   uvec3 right = uvec3(equal(results, uvec3(given.zw, 0u)));
   rows[gl_LocalInvocationID.x] = Row(uvec4(results, 0u), uvec4(right, 0u));
}
