/*!
[config]
clc_version_min: 30

[test]
name: the reciprocal of a huge divisor is not flushed
kernel_name: divide
global_size: 2
arg_out: 0 buffer float[2] 0.5 -3 tolerance 2.5 ulp
arg_in:  1 buffer float2[2] 0x1p126 0x1p127  9 -3

[test]
kernel_name: exact
arg_out: 0 buffer float[10] 0 -3 0x1.000002p0 -0x1p-149 -4 0x1.fffffep-1 -1 0x1p-46 5e30 0.6 tolerance 0 ulp
arg_in:  1 buffer float[5] 0x1.fffffep-2 -2.5 1 -0x1p-30 0x1.000002p0

[test]
name: halves, through the library too
kernel_name: halves
arg_out: 0 buffer half[4] 2.71875 0.333251953125 0.841308593750 1.4140625
arg_in:  1 buffer half[3] 1 3 2

[test]
name: half denormals survive memory
kernel_name: half_data
arg_in:  0 buffer ushort[4] 1 0x8200 0x3c01 0x7777
arg_out: 0 buffer ushort[4] 2 0x8300 0x3e02 0x7777

[test]
kernel_name: integers
arg_out: 0 buffer long[5] 0x7fffffffffffffff -0x7fffffffffffffff -128 64 0x0000000100000002
arg_in:  1 buffer long[3] 0x4000000000000000 -2 0

[test]
name: a rounding mode means nothing between integers
kernel_name: rounded_integers
arg_out: 0 buffer int[8] -1 255 0 127 -1 0x7fffffff -128 127
arg_in:  1 buffer int[2] -1 300
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void divide(global float* out, global float2* in)
{
   out[get_global_id(0)] = in[get_global_id(0)].x / in[get_global_id(0)].y;
}

kernel void exact(global float* out, global float* in)
{
   out[0] = round(in[0]);
   out[1] = round(in[1]);
   out[2] = nextafter(in[2], 2.0f);
   out[3] = nextafter(out[0], -1.0f);
   out[4] = maxmag(in[1], -4.0f);
   out[5] = fract(in[3], &out[6]);
   out[7] = fma(in[4], in[4], -0x1.000004p0f);
   out[8] = fabs(length((float2)(3e30f, 4e30f) * in[2]) / 5e30f - 1) < 1e-6f ? 5e30f : 0;
   out[9] = select(0.1f, 0.6f, (int)in[2]);
}

kernel void halves(global half* out, global half* in)
{
   out[0] = exp(in[0]);
   out[1] = in[0] / in[1];
   out[2] = sin(in[0]);
   out[3] = sqrt(in[2]);
}

kernel void half_data(global half* data)
{
   vstore_half3_rtp(vload_half3(0, data) * 1.5f, 0, data);
}

kernel void integers(global long* out, global long* in)
{
   out[0] = mad_sat(in[0], -in[1], in[2]);
   out[1] = mad_sat(in[0], in[1], 1L);
   out[2] = mad_sat((char)in[1], (char)100, (char)50);
   out[3] = ctz(in[2]);
   out[4] = upsample(1, (uint)-in[1]);
}

kernel void rounded_integers(global int* out, global int* in)
{
   out[0] = convert_int_rtz((char)in[0]);
   out[1] = convert_int_rtp((uchar)in[0]);
   out[2] = convert_ushort_sat_rte(in[0]);
   out[3] = convert_char_sat_rtn((ulong)in[0]);
   out[4] = convert_int_rte((uint)in[0]);
   out[5] = convert_int_sat_rte((uint)in[0]);
   vstore2(convert_int2(convert_char2_sat_rtz((int2)(-in[1], in[1]))), 3, out);
}
