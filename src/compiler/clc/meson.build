libclc = static_library(
  'clc',
  files('clc.cpp', with['opencl'] ? 'process.cpp' : 'without_opencl.cpp'),
  dependencies: util_dep,
)
clc_dep = declare_dependency(link_with: libclc, dependencies: util_dep)
