libadreno_nir = static_library(
  'adreno_nir',
  files(
    'address.cpp',
    'constant_file.cpp',
    'link_stages.cpp',
    'lower_explicit_io.cpp',
    'lower_subgroups.cpp',
    'lower_system_values.cpp',
    'lower_tex.cpp',
    'occupancy.cpp',
    'place_variables.cpp',
    'preamble.cpp',
    'split_access.cpp',
  ),
  dependencies: [nir_dep, isa_dep],
)

adreno_nir_dep = declare_dependency(link_with: libadreno_nir, dependencies: [nir_dep, isa_dep])
