/*!
# Each kind of image is read, written and measured.
[config]
clc_version_min: 30
need_image_support: true

[test]
kernel_name: line
arg_in:  0 image float 1 2 3 4 image_type 1d image_width 4 image_channel_order R image_channel_data_type FLOAT
arg_in:  1 image float 0 0 image_type 1d image_width 2 image_channel_order R image_channel_data_type FLOAT
arg_out: 1 image float 4 33 image_type 1d image_width 2 image_channel_order R image_channel_data_type FLOAT

[test]
kernel_name: buffer
arg_in:  0 image char2 1 2 -3 4 5 6 image_type 1d_buffer image_width 3 \
           image_channel_order RG image_channel_data_type SIGNED_INT8
arg_out: 1 image int2 -3 4 3 1 image_type 1d_buffer image_width 2 \
           image_channel_order RG image_channel_data_type SIGNED_INT32

[test]
kernel_name: lines
arg_in:  0 image uint 1 2  3 4  5 6 image_type 1d_array image_width 2 image_array_size 3 \
           image_channel_order R image_channel_data_type UNSIGNED_INT32
arg_out: 1 image uint 3 65 image_type 1d_array image_width 1 image_array_size 2 \
           image_channel_order R image_channel_data_type UNSIGNED_INT32

[test]
name: halves stay exact, the border is zero, and filtering averages
kernel_name: halves
arg_in:  0 image half4 1 2 3 4  0.5 -6 1000 0.125 image_type 2d image_width 1 image_height 2 \
           image_channel_order RGBA image_channel_data_type HALF_FLOAT
arg_out: 1 image half4 0.5 -6 1000 0.125  0 0 0 0  0.75 -2 501.5 2.0625  13 1 2 1 \
           image_type 2d image_width 2 image_height 2 \
           image_channel_order RGBA image_channel_data_type HALF_FLOAT

[test]
kernel_name: layers
arg_in:  0 image half 1 2  3 4  5 6 image_type 2d_array image_width 1 image_height 2 image_array_size 3 \
           image_channel_order R image_channel_data_type HALF_FLOAT
arg_in:  1 sampler normalized_coords 1 addressing_mode REPEAT filter_mode NEAREST
arg_out: 2 image float 6 3 3 image_type 2d_array image_width 1 image_height 1 image_array_size 3 \
           image_channel_order R image_channel_data_type FLOAT

[test]
kernel_name: volume
arg_in:  0 image uchar 0 51  102 153  204 255 image_type 3d image_width 2 image_height 1 image_depth 3 \
           image_channel_order R image_channel_data_type UNORM_INT8
arg_out: 1 image uchar 153 255 3 image_type 3d image_width 1 image_height 1 image_depth 3 \
           image_channel_order R image_channel_data_type UNORM_INT8

[test]
name: a read-write image sees its own writes
kernel_name: own_writes
arg_in:  0 image int 1 2 image_type 2d image_width 2 image_height 1 \
           image_channel_order R image_channel_data_type SIGNED_INT32
arg_out: 0 image int 11 22 image_type 2d image_width 2 image_height 1 \
           image_channel_order R image_channel_data_type SIGNED_INT32
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

constant sampler_t unchecked = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void line(read_only image1d_t from, write_only image1d_t to)
{
   write_imagef(to, 0, get_image_width(from));
   write_imagef(to, 1, 10 * read_imagef(from, 2) + read_imagef(from, edge, -5) + read_imagef(from, unchecked, 1));
}

kernel void buffer(read_only image1d_buffer_t from, write_only image1d_buffer_t to)
{
   write_imagei(to, 0, read_imagei(from, 1));
   write_imagei(to, 1, (int4)(get_image_width(from), get_image_channel_order(from) == CLK_RG, 0, 0));
}

kernel void lines(read_only image1d_array_t from, write_only image1d_array_t to)
{
   write_imageui(to, (int2)(0, 0), get_image_array_size(from));
   write_imageui(to, (int2)(0, 1), 10 * read_imageui(from, (int2)(1, 2)) + read_imageui(from, edge, (int2)(0, 9)));
}

kernel void halves(read_only image2d_t from, write_only image2d_t to)
{
   write_imageh(to, (int2)(0, 0), read_imageh(from, (int2)(0, 1)));
   write_imageh(to, (int2)(1, 0), read_imageh(from, border, (int2)(-1, 1)));
   write_imageh(to, (int2)(0, 1), read_imageh(from, linear, (float2)(0.5f, 1.0f)));
   write_imageh(to, (int2)(1, 1), convert_half4((int4)(get_image_channel_data_type(from) - CLK_SNORM_INT8, get_image_dim(from), 1)));
}

kernel void layers(read_only image2d_array_t from, sampler_t repeat, write_only image2d_array_t to)
{
   write_imageh(to, (int4)(0, 0, 0, 0), read_imageh(from, (int4)(0, 1, 2, 0)));
   write_imagef(to, (int4)(0, 0, 1, 0), read_imagef(from, repeat, (float4)(0.5f, 1.25f, 0.75f, 0)));
   write_imagef(to, (int4)(0, 0, 2, 0), get_image_array_size(from));
}

kernel void volume(read_only image3d_t from, write_only image3d_t to)
{
   write_imagef(to, (int4)(0, 0, 0, 0), read_imagef(from, (int4)(1, 0, 1, 0)));
   write_imagef(to, (int4)(0, 0, 1, 0), read_imagef(from, edge, (int4)(7, 7, 7, 0)));
   write_imagef(to, (int4)(0, 0, 2, 0), get_image_depth(from) / 255.0f);
}

kernel void own_writes(read_write image2d_t image)
{
   const int2 at = (int2)(get_global_id(0), 0);
   write_imagei(image, (int2)(0, 0), read_imagei(image, at) + 10);
   write_imagei(image, (int2)(1, 0), read_imagei(image, at) * 2);
}
