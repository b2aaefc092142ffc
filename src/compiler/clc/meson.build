libclc = static_library(
  'clc',
  files(
    'clc.cpp',
    'extensions.cpp',
    'rounding.cpp',
    'toolchain.cpp',
    'version.cpp',
    with['opencl'] ? 'process.cpp' : 'without_opencl.cpp',
  ),
  dependencies: [spirv_dep, spirv_headers],
)
clc_dep = declare_dependency(link_with: libclc, dependencies: util_dep)
