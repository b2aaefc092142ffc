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
   {"cl_khr_local_int32_base_atomics"},
   {"cl_khr_local_int32_extended_atomics"},
   {"__opencl_c_3d_image_writes", Version::CL2_0},
   {"__opencl_c_atomic_order_acq_rel", Version::CL2_0},
   {"__opencl_c_atomic_order_seq_cst", Version::CL2_0},
   {"__opencl_c_atomic_scope_all_devices", Version::CL2_0},
   {"__opencl_c_atomic_scope_device", Version::CL2_0},
   {"__opencl_c_images", Version::CL2_0},
   {"__opencl_c_int64"},
   {"__opencl_c_read_write_images", Version::CL2_0},
};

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
   std::vector<std::string> flags{"-U__SPIR__"};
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
          "#undef __opencl_c_work_group_collective_functions\n"
          "#define __opencl_c_named_address_space_builtins 1\n";
}

} // namespace halfpipe::clc
