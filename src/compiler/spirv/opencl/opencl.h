// The parts of the reader that only kernels need.

#pragma once

#include "compiler/spirv/functions.h"
#include "compiler/spirv/kernel.h"

namespace halfpipe::spirv {

/// Builds the shader's entry point, which fetches the arguments and calls the function.
void call_kernel(Context& c, Functions& functions, uint32_t function_id);
KernelInterface interface_of_kernel(Context& c, uint32_t function_id);
/// A word of the LaunchHeader.
Value launch_word(Context& c, uint32_t word);

void read_constant_sampler(Context& c);

// Each of these takes the OpenCL.std instructions of its kind, and returns false for others.
bool read_opencl_float(Context& c, OpenCLLIB::Entrypoints number);
bool read_opencl_integer(Context& c, OpenCLLIB::Entrypoints number);
bool read_opencl_vector(Context& c, OpenCLLIB::Entrypoints number);

// An OpFunctionCall of an imported function, by its mangled name without the prefix and the length.
// These return false if it is not a conversion, or not a packed dot product.
bool read_conversion_call(Context& c, std::string_view name);
bool read_dot_call(Context& c, std::string_view name);

/// OpGroupAll to OpGroupSMax, across a subgroup or a workgroup.
void read_collective(Context& c);
/// How many invocations the workgroup has.
Value workgroup_invocations(Context& c);

/// OpFDiv and OpenCL.std's sqrt.
void read_kernel_division(Context& c);
void read_kernel_root(Context& c);
/// To OpenCL's 2.5 ulp for every divisor.
Value divide_accurately(Builder& b, Value x, Value y);

/// erfc and tgamma, of a 32-bit float.
Value complementary_error(Context& c, Value value);
Value gamma(Context& c, Value value);

/// Copies an object of this type whole, with its padding.
void copy_object(Context& c, Value to, Value from, const Type& type);
void read_sized_copy(Context& c);
void read_async_copy(Context& c);

} // namespace halfpipe::spirv
