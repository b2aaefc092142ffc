/*!
# Each kernel checks the functions against loops. It sets a bit of the first result for each that is
# wrong, and counts the work-items that came to the end in the second.

[config]
clc_version_min: 30

[test]
name: full subgroups of 64
kernel_name: half_waves
global_size: 128
local_size: 128
arg_in:  0 buffer int[2] 0 0
arg_out: 0 buffer int[2] 0 128

[test]
name: a full subgroup of 128, and one that is not
kernel_name: full_waves
global_size: 170
local_size: 170
arg_in:  0 buffer int[2] 0 0
arg_out: 0 buffer int[2] 0 170

[test]
name: a declared size below that of a subgroup
kernel_name: declared
global_size: 32
arg_in:  0 buffer int[2] 0 0
arg_out: 0 buffer int[2] 0 32

[test]
name: every third work-item is inactive
kernel_name: some_active
global_size: 128
local_size: 128
arg_in:  0 buffer int[2] 0 0
arg_in:  1 buffer uint[4] 0xdb6db6db 0xb6db6db6 0x6db6db6d 0xdb6db6db
arg_out: 0 buffer int[2] 0 86

[test]
name: whole words of the mask are empty
kernel_name: some_active
global_size: 128
local_size: 128
arg_in:  0 buffer int[2] 0 0
arg_in:  1 buffer uint[4] 0x80000100 0 0 0x00f00001
arg_out: 0 buffer int[2] 0 7

[test]
name: the middle words only
kernel_name: some_active
global_size: 128
local_size: 128
arg_in:  0 buffer int[2] 0 0
arg_in:  1 buffer uint[4] 0 0x00018000 0x80000001 0
arg_out: 0 buffer int[2] 0 4

[test]
name: all are active after all
kernel_name: some_active
global_size: 128
local_size: 128
arg_in:  0 buffer int[2] 0 0
arg_in:  1 buffer uint[4] repeat 0xffffffff
arg_out: 0 buffer int[2] 0 128

[test]
kernel_name: shuffles
global_size: 64
local_size: 64
arg_in:  0 buffer int[2] 0 0
arg_in:  1 int 5
arg_out: 0 buffer int[2] 0 64

[test]
kernel_name: work_groups
dimensions: 2
global_size: 100 3
local_size: 50 3
arg_in:  0 buffer int[2] 0 0
arg_out: 0 buffer int[2] 0 300
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#pragma OPENCL EXTENSION cl_qcom_reqd_sub_group_size : enable

#define EXPECT(bit, holds) if (!(holds)) atomic_or(results, 1 << (bit))

int value_of(uint id) { return (int)(id * id % 251) - 100; }

void check_subgroup(global int* results, uint most)
{
   uint id = get_sub_group_local_id();
   uint size = min(most, (uint)get_local_size(0) - get_sub_group_id() * most);
   EXPECT(0, get_max_sub_group_size() == most && get_sub_group_size() == size);
   EXPECT(1, get_num_sub_groups() == (get_local_size(0) + most - 1) / most);
   EXPECT(2, get_sub_group_id() * most + id == get_local_id(0));

   int total = 0, below = 0, least_below = INT_MAX, value = value_of(id);
   for (uint other = 0; other < size; ++other) {
      total += value_of(other);
      below += other < id ? value_of(other) : 0;
      least_below = other < id ? min(least_below, value_of(other)) : least_below;
   }
   EXPECT(3, sub_group_reduce_add((float)value) == total);
   EXPECT(4, sub_group_scan_inclusive_add(value) == below + value);
   EXPECT(5, sub_group_scan_exclusive_min(value) == least_below);
   EXPECT(6, sub_group_reduce_add(value * 0x123456789L) == total * 0x123456789L);
   EXPECT(7, sub_group_reduce_add((char)value) == (char)total);
   EXPECT(8, sub_group_reduce_max((half)id) == size - 1);
   EXPECT(9, all(sub_group_broadcast((short2)(value, id), 9) == (short2)(value_of(9), 9)));
   EXPECT(10, sub_group_broadcast(value, size - 1) == value_of(size - 1));
   EXPECT(11, sub_group_any(id == 3) && !sub_group_all(id != 3));
   sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
   atomic_inc(results + 1);
}

__attribute__((qcom_reqd_sub_group_size("half")))
kernel void half_waves(global int* results) { check_subgroup(results, 64); }

__attribute__((qcom_reqd_sub_group_size("full")))
kernel void full_waves(global int* results) { check_subgroup(results, 128); }

__attribute__((reqd_work_group_size(32, 1, 1)))
kernel void declared(global int* results) { check_subgroup(results, 128); }

kernel void some_active(global int* results, global const uint4* active)
{
   uint id = get_sub_group_local_id();
   if (!sub_group_ballot_bit_extract(*active, id))
      return;

   int total = 0, below = 0, of_4 = 0, of_32 = 0, value = value_of(id);
   for (uint other = 0; other < 128; ++other) {
      int term = sub_group_ballot_bit_extract(*active, other) ? value_of(other) : 0;
      total += term;
      below += other < id ? term : 0;
      of_4 ^= other / 4 == id / 4 ? term : 0;
      of_32 += other / 32 == id / 32 ? term : 0;
   }
   EXPECT(0, all(sub_group_ballot(1) == *active));
   EXPECT(1, sub_group_non_uniform_reduce_add((float)value) == total);
   EXPECT(2, sub_group_non_uniform_scan_exclusive_add((long)value) == below);
   EXPECT(3, sub_group_non_uniform_scan_inclusive_add((short)value) == below + value);
   EXPECT(4, sub_group_clustered_reduce_xor(value, 4) == of_4);
   EXPECT(5, sub_group_clustered_reduce_add(value, 32) == of_32);
   uint first = sub_group_ballot_find_lsb(*active), last = sub_group_ballot_find_msb(*active);
   EXPECT(6, sub_group_broadcast_first(id) == first && !sub_group_elect() == (id != first));
   EXPECT(7, sub_group_non_uniform_broadcast(value, last) == value_of(last));
   EXPECT(8, sub_group_non_uniform_all_equal(first) && !sub_group_non_uniform_all_equal(id));
   atomic_inc(results + 1);
}

__attribute__((qcom_reqd_sub_group_size("half")))
kernel void shuffles(global int* results, int distance)
{
   uint id = get_sub_group_local_id();
   int value = value_of(id);
   EXPECT(0, sub_group_shuffle_xor(value, distance) == value_of(id ^ distance));
   EXPECT(1, sub_group_shuffle_xor((half)value, 32) == value_of(id ^ 32));
   long up = sub_group_shuffle_up((long)value, distance);
   int down = sub_group_shuffle_down(value, 3);
   int back = sub_group_shuffle(value, id + -distance);
   EXPECT(2, id < distance || (up == value_of(id - distance) && back == up));
   EXPECT(3, id > 60 || down == value_of(id + 3));
   EXPECT(4, sub_group_shuffle(value, id * id % 61) == value_of(id * id % 61));
   EXPECT(5, sub_group_rotate(value, distance) == value_of((id + distance) % 64));
   EXPECT(6, sub_group_clustered_rotate(value, 1, 8) == value_of(id / 8 * 8 + (id + 1) % 8));
   atomic_inc(results + 1);
}

kernel void work_groups(global int* results)
{
   uint id = get_local_linear_id();
   int total = 0, below = 0, most_below = INT_MIN, value = value_of(id);
   for (uint other = 0; other < 150; ++other) {
      total += value_of(other);
      below += other < id ? value_of(other) : 0;
      most_below = other < id ? max(most_below, value_of(other)) : most_below;
   }
   EXPECT(0, work_group_reduce_add((float)value) == total);
   EXPECT(1, work_group_scan_inclusive_add((long)value) == below + value);
   EXPECT(2, work_group_scan_exclusive_max(value) == most_below);
   EXPECT(3, work_group_broadcast((half)value, 40, 2) == value_of(140));
   EXPECT(4, work_group_any(id == 149) && !work_group_all(id != 149) && work_group_all(id < 150));
   atomic_inc(results + 1);
}
