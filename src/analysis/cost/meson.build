cost_deps = [inputs_dep, isa_dep, sim_dep]

libcost = static_library(
  'cost',
  files('code.cpp', 'conversions.cpp', 'profile.cpp'),
  dependencies: cost_deps,
)

cost_dep = declare_dependency(link_with: libcost, dependencies: cost_deps)
