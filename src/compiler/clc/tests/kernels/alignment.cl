/*!
# A variable is aligned to the size of its type, or further by an attribute. Each number is what is
# left of an address.
[test]
kernel_name: variables
arg_out: 0 buffer uint[10] repeat 0
arg_in: 1 int 0

[test]
kernel_name: arguments
arg_out: 0 buffer uint[5] repeat 0
arg_in: 1 buffer char[1] NULL
arg_in: 2 buffer long16[1] NULL
arg_in: 3 int 0
arg_in: 4 int8 1 2 3 4 5 6 7 8
!*/

#define REST(variable, bytes) ((size_t)&(variable) % (bytes))

typedef struct { char small; long8 wide; } Mixed;
typedef struct { int8 wide; } Wrapped;

constant char small_table[3] = {1, 2, 3};
constant int16 wide_table[2] = {(int16)1, (int16)2};
constant char same_bytes[3] __attribute__((aligned(256))) = {1, 2, 3};

kernel void variables(global uint* out, int i)
{
   local char small[3];
   local long16 wide[2];
   local char asked[3] __attribute__((aligned(512)));
   local Mixed mixed;
   char own_small[3];
   float16 own_wide[2];
   char own_asked[3] __attribute__((aligned(128)));
   *out++ = REST(small[i], 16) + REST(own_small[i], 16) + REST(small_table[i], 16);
   *out++ = REST(wide[i], 128);
   *out++ = REST(asked[i], 512);
   *out++ = REST(mixed.wide, 64);
   *out++ = REST(own_wide[i], 64);
   *out++ = REST(own_asked[i], 128);
   *out++ = REST(wide_table[i], 64);
   *out++ = REST(same_bytes[i], 256);
   *out++ = wide_table[i + 1].sf - 2;
   *out++ = same_bytes[i + 2] - small_table[i + 2];
}

uint rest_of_copy(char small, Wrapped copy)
{
   return REST(small, 1) + REST(copy, 32);
}

kernel void arguments(global uint* out, local char* small, local long16* wide, int i, Wrapped value)
{
   *out++ = REST(i, 4);
   *out++ = REST(wide[i], 128);
   *out++ = REST(value, 32);
   *out++ = rest_of_copy(i, value);
   *out++ = value.wide.s7 - 8;
}
