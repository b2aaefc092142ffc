libbackend = static_library('backend', 'backend.cpp', dependencies: [nir_dep, isa_dep])
backend_dep = declare_dependency(link_with: libbackend, dependencies: [nir_dep, isa_dep])
