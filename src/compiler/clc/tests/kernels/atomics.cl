/*!
# The atomics of OpenCL C 3.0, with every order and scope whose feature macro is defined.
[config]
clc_version_min: 30
require_device_features: atomic_order_acq_rel atomic_order_seq_cst atomic_scope_device \
                         atomic_scope_all_devices

[test]
kernel_name: flags
arg_out: 0 buffer int[6] 0 1 0 1 0 1
arg_in: 1 buffer int[1] 1

[test]
name: One work-item of all takes the flag
kernel_name: race
global_size: 512
local_size: 256
arg_in: 0 buffer int[1] 0
arg_in: 1 buffer int[1] 0
arg_out: 1 buffer int[1] 1

[test]
kernel_name: integers
arg_out: 0 buffer int[12] 5 5 8 6 7 2 3 -1 0 4 1 9
arg_in: 1 buffer int[1] 0

[test]
kernel_name: floats
arg_out: 0 buffer float[2] 1.5 2.5
arg_in: 1 buffer float[1] 0

[test]
name: An order and a scope that are not constants
kernel_name: computed
arg_in: 0 buffer int[1] 1
arg_out: 0 buffer int[1] 3
arg_in: 1 int 1
!*/

kernel void flags(global int* out, global atomic_flag* outer)
{
   local atomic_flag inner;
   atomic_flag_clear_explicit(&inner, memory_order_relaxed, memory_scope_work_group);
   *out++ = atomic_flag_test_and_set_explicit(&inner, memory_order_relaxed, memory_scope_work_group);
   *out++ = atomic_flag_test_and_set_explicit(&inner, memory_order_acquire, memory_scope_work_group);
   atomic_flag_clear_explicit(&inner, memory_order_release);
   *out++ = atomic_flag_test_and_set(&inner);
   *out++ = atomic_flag_test_and_set(outer);
   atomic_flag_clear(outer);
   *out++ = atomic_flag_test_and_set_explicit(outer, memory_order_acq_rel);
   *out++ = atomic_flag_test_and_set_explicit(outer, memory_order_seq_cst, memory_scope_all_devices);
}

kernel void race(global atomic_flag* flag, global atomic_int* winners)
{
   if (!atomic_flag_test_and_set(flag))
      atomic_fetch_add(winners, 1);
}

kernel void integers(global int* out, global atomic_int* p)
{
   atomic_init(p, 5);
   *out++ = atomic_load(p);
   *out++ = atomic_fetch_add_explicit(p, 3, memory_order_acq_rel, memory_scope_device);
   *out++ = atomic_fetch_sub(p, 2);
   *out++ = atomic_fetch_or(p, 1);
   *out++ = atomic_fetch_and(p, 2);
   *out++ = atomic_fetch_xor(p, 1);
   *out++ = atomic_fetch_min(p, -1);
   *out++ = atomic_fetch_max(p, 4);
   atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
   int expected = 0;
   *out++ = atomic_compare_exchange_strong(p, &expected, 7);
   *out++ = expected;
   *out++ = atomic_compare_exchange_weak(p, &expected, 9);
   *out++ = atomic_exchange(p, 0);
}

kernel void floats(global float* out, global atomic_float* p)
{
   atomic_store(p, 1.5f);
   out[0] = atomic_exchange(p, 2.5f);
   out[1] = atomic_load_explicit(p, memory_order_acquire);
}

kernel void computed(global atomic_int* p, int is_strict)
{
   atomic_fetch_add_explicit(p, 2, is_strict ? memory_order_seq_cst : memory_order_relaxed,
                             is_strict ? memory_scope_device : memory_scope_work_group);
}
