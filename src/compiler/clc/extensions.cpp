#include "compiler/clc/extensions.h"

#include "util/format.h"

#include <algorithm>

namespace halfpipe::clc {
namespace {

struct Feature {
   std::string_view name;
   Version since = Version::CL1_0;
};

constexpr Feature features[] = {
   {"cl_khr_3d_image_writes"},
   {"cl_khr_byte_addressable_store"},
   {"cl_khr_fp16"},
   {"cl_khr_global_int32_base_atomics"},
   {"cl_khr_global_int32_extended_atomics"},
   {"cl_khr_integer_dot_product", Version::CL1_2},
   {"cl_khr_local_int32_base_atomics"},
   {"cl_khr_local_int32_extended_atomics"},
   {"cl_khr_subgroup_ballot", Version::CL1_2},
   {"cl_khr_subgroup_clustered_reduce", Version::CL1_2},
   {"cl_khr_subgroup_extended_types", Version::CL1_2},
   {"cl_khr_subgroup_non_uniform_arithmetic", Version::CL1_2},
   {"cl_khr_subgroup_non_uniform_vote", Version::CL1_2},
   {"cl_khr_subgroup_rotate", Version::CL1_2},
   {"cl_khr_subgroup_shuffle", Version::CL1_2},
   {"cl_khr_subgroup_shuffle_relative", Version::CL1_2},
   {"cl_khr_subgroups", Version::CL1_2},
   {"cl_qcom_reqd_sub_group_size", Version::CL1_2},
   {"__opencl_c_3d_image_writes", Version::CL2_0},
   {"__opencl_c_atomic_order_acq_rel", Version::CL2_0},
   {"__opencl_c_atomic_order_seq_cst", Version::CL2_0},
   {"__opencl_c_atomic_scope_all_devices", Version::CL2_0},
   {"__opencl_c_atomic_scope_device", Version::CL2_0},
   {"__opencl_c_images", Version::CL2_0},
   {"__opencl_c_int64"},
   {"__opencl_c_integer_dot_product_input_4x8bit", Version::CL1_2},
   {"__opencl_c_integer_dot_product_input_4x8bit_packed", Version::CL1_2},
   {"__opencl_c_read_write_images", Version::CL2_0},
   {"__opencl_c_subgroups", Version::CL2_0},
   {"__opencl_c_work_group_collective_functions", Version::CL2_0},
};

/// clang lacks this attribute, but has another that means the same. It refuses a size of 0.
constexpr const char* required_size_macro =
   "-Dqcom_reqd_sub_group_size(size)=intel_reqd_sub_group_size("
   "!__builtin_strcmp(size, \"half\") ? 64 : !__builtin_strcmp(size, \"full\") ? 128 : 0)";

} // namespace

bool has_extension(std::string_view name)
{
   return std::ranges::count(features, name, &Feature::name) != 0;
}

std::vector<std::string> feature_flags(Version version)
{
   // clang's SPIR target defines the macros of all the extensions that clang knows, and its header
   // defines more if it sees __SPIR__. Which of the two defines a given macro depends on clang's
   // version, so both are overridden.
   std::vector<std::string> flags{"-U__SPIR__", required_size_macro};
   std::string offered = "-cl-ext=-all";
   for (const Feature& feature : features) {
      if (version < feature.since)
         continue;
      offered += fmt::format(",+{}", feature.name);
      flags.push_back(fmt::format("-D{}", feature.name));
   }
   flags.insert(flags.end(), {"-Xclang", offered});
   return flags;
}

std::string_view feature_prelude(Version version)
{
   // OpenCL C 2.0 has no optional features, so clang's header defines the macros of them all.
   if (version != Version::CL2_0)
      return {};
   return "#undef __opencl_c_device_enqueue\n"
          "#undef __opencl_c_generic_address_space\n"
          "#undef __opencl_c_pipes\n"
          "#undef __opencl_c_program_scope_global_variables\n"
          "#define __opencl_c_named_address_space_builtins 1\n";
}

} // namespace halfpipe::clc
