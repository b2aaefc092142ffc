// One layer of a neural network as phones run it: a 3x3 convolution from four channels to four,
// with a bias and a ReLU, on tensors that are half-float images.
//
//    halfpipe compile --emit asm docs/examples/convolution.cl
//    halfpipe run docs/examples/convolution.cl

/*!
[test]
kernel_name: convolve
dimensions: 2
global_size: 2 2
arg_in:  0 image half4 1 2 0 4  3 1 2 0  0 5 1 1  2 2 6 3 \
           image_type 2d image_width 2 image_height 2 \
           image_channel_order RGBA image_channel_data_type HALF_FLOAT
arg_in:  1 buffer half4[36] repeat 0.5 0 0.25 -1  0 1 0 0.25  -0.5 0 1 0
arg_in:  2 half4 0.5 0 -1 2
arg_out: 3 image half4 0 14 15 1.5  5.5 15 6.5 0  0 14 15 1.5  5.5 15 6.5 0 \
           image_type 2d image_width 2 image_height 2 \
           image_channel_order RGBA image_channel_data_type HALF_FLOAT
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Outside the image every channel reads as zero, which is the convolution's padding.
constant sampler_t padded = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

// For each tap, row by row, `weights` has what each input channel adds to the four outputs.
kernel void convolve(read_only image2d_t input, constant half4* weights, half4 bias,
                     write_only image2d_t output)
{
   const int2 centre = (int2)(get_global_id(0), get_global_id(1));
   half4 sum = bias;
   for (int tap = 0; tap < 9; ++tap) {
      const half4 pixel = read_imageh(input, padded, centre + (int2)(tap % 3 - 1, tap / 3 - 1));
      sum += pixel.x * weights[4 * tap];
      sum += pixel.y * weights[4 * tap + 1];
      sum += pixel.z * weights[4 * tap + 2];
      sum += pixel.w * weights[4 * tap + 3];
   }
   write_imageh(output, centre, fmax(sum, 0));
}
