/*!
[test]
name: a constant pointer that is a table in some work-items and a buffer in others
kernel_name: either
global_size: 4
local_size: 4
arg_out: 0 buffer int[4] 50 3 90 7
arg_in:  1 buffer int[5] 0 1 2 3 4

[test]
name: local arguments lie apart from each other and from local variables
kernel_name: locals
global_size: 4
local_size: 4
arg_out: 0 buffer int[4] 333 222 111 0
arg_in:  1 buffer char[4] NULL
arg_in:  2 buffer long[4] NULL

[test]
name: one variable seen as several types
kernel_name: punning
arg_out: 0 buffer uint[5] 0x3f800000 0x11ff3344 0x40400000 0x22 7
arg_in:  1 uint 0x11223344
arg_in:  2 int 2

[test]
name: a callee changes only its own copy of a struct
kernel_name: by_value
arg_out: 0 buffer long[2] 112 5
arg_in:  1 long2 5 7

[test]
kernel_name: packed
arg_in:  0 buffer uchar[10] 1 2 0 0 0  3 0xff 0xff 0 0
arg_out: 0 buffer uchar[10] 1 2 0 0 0  3 1 0 1 0

[test]
kernel_name: group_copy
global_size: 2
local_size: 2
arg_out: 0 buffer short[3] 2 6 10
arg_in:  1 buffer short[5] 1 2 3 4 5

[test]
name: a jump into a loop
kernel_name: irreducible
global_size: 4
local_size: 4
global_offset: 1
arg_out: 0 buffer int[4] 22 21 22 21
!*/

constant int table[] = {20, 30, 40, 50};

kernel void either(global int* out, constant int* given)
{
   const int i = get_global_id(0);
   constant int* p = i & 1 ? given + i : table + i;
   out[i] = 0;
   for (constant int* end = p + 2; p != end; ++p)
      out[i] += *p;
}

kernel void locals(global int* out, local char* ones, local long* tens)
{
   local int hundreds[4];
   const int i = get_local_id(0);
   ones[i] = i;
   tens[i] = 10 * i;
   hundreds[i] = 100 * i;
   barrier(CLK_LOCAL_MEM_FENCE);
   out[i] = ones[3 - i] + tens[3 - i] + hundreds[3 - i];
}

kernel void punning(global uint* out, uint word, int i)
{
   union { float f; uint u; uchar bytes[4]; } both = {1.0f};
   out[0] = both.u;
   both.u = word;
   both.bytes[2] = 0xff;
   out[1] = both.u;
   float3 v = (float3)(1, 2, 3);
   out[2] = ((uint*)&v)[i];
   out[3] = ((uchar*)&word)[i];
   int numbers[] = {5, 6, 7, 8};
   out[4] = numbers[i];
}

typedef struct { char tag; long values[2]; } Record;

long consume(Record record)
{
   record.values[0] += 100;
   return record.values[0] + record.values[1];
}

kernel void by_value(global long* out, long2 given)
{
   Record record = {1, {given.x, given.y}};
   out[0] = consume(record);
   out[1] = record.values[0];
}

typedef struct __attribute__((packed)) { uchar tag; uint count; } Packed;

kernel void packed(global Packed* items)
{
   items[1].count += items[0].count;
}

kernel void group_copy(global short* out, global const short* in)
{
   local short staged[3];
   event_t event = async_work_group_strided_copy(staged, in, 3, 2, 0);
   wait_group_events(1, &event);
   for (int i = get_local_id(0); i < 3; i += 2)
      out[i] = 2 * staged[i];
}

kernel void irreducible(global int* out)
{
   const int id = get_global_id(0);
   int sum = 0;
   if (id % 2 == 0)
      goto tens;
   while (sum < 20) {
      sum += 1;
   tens:
      sum += 10;
   }
   out[id - get_global_offset(0)] = sum;
}
