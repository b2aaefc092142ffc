#version 450
// Each kind of image, and each way to read one.
layout(binding = 0) uniform sampler1DArray lines;
layout(binding = 1) uniform sampler2DShadow shadows[3];
layout(binding = 2) uniform isampler3D volume;
layout(binding = 3) uniform samplerCubeArray cubes;
layout(binding = 4) uniform sampler2DMS samples;
layout(binding = 5) uniform usamplerBuffer texels;
layout(binding = 6) uniform texture2D plain;
layout(binding = 7) uniform sampler apart;
layout(binding = 8, r32i) uniform iimage2DArray counts;
layout(binding = 9, rgba16f) uniform imageCube faces;
layout(binding = 10, input_attachment_index = 0) uniform subpassInput under;
layout(location = 0) centroid in vec4 v;
layout(location = 1) flat in ivec4 i;
layout(location = 2) noperspective in mediump vec2 pairs[2];
layout(location = 0) out mediump vec4 color;

vec4 gathered(texture2D image, sampler how)
{
   const ivec2 offsets[4] = {{0, 1}, {2, 3}, {-1, 0}, {1, 1}};
   return textureGatherOffsets(sampler2D(image, how), v.xy, offsets, 2);
}

void main()
{
   color = textureLodOffset(lines, v.xy, v.z, 1) + textureProj(shadows[i.x], v, 0.5);
   color += textureGrad(volume, v.xyz, dFdx(v.xyz), dFdyFine(v.xyz)) + texture(cubes, v);
   color += texelFetch(samples, i.xy, gl_SampleID) + texelFetch(texels, i.z);
   color += gathered(plain, apart) + textureGatherOffset(shadows[1], v.xy, v.z, i.xy);
   color.xy += textureQueryLod(cubes, v.xyz) + textureSize(lines, i.w) + imageSize(faces);
   color.z += textureQueryLevels(volume) + textureSamples(samples) + gl_ClipDistance[0];
   color.xy += interpolateAtOffset(pairs[i.y], v.xy) + interpolateAtSample(v, i.z).xy;
   if (gl_HelperInvocation || !gl_FrontFacing)
      discard;
   imageStore(faces, i.xyz, imageLoad(faces, i.yzw) + subpassLoad(under));
   gl_SampleMask[0] = imageAtomicCompSwap(counts, i.xyz, gl_SampleMaskIn[0], gl_PrimitiveID);
   gl_FragDepth = gl_FragCoord.z + gl_PointCoord.x;
}
