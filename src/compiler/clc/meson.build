libclc = static_library('clc', files('clc.cpp', 'process.cpp'), dependencies: util_dep)
clc_dep = declare_dependency(link_with: libclc, dependencies: util_dep)
