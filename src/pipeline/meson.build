pipeline_deps = [
  nir_dep,
  isa_dep,
  get_variable('spirv_dep', []),
  get_variable('backend_dep', []),
]

libpipeline = static_library(
  'pipeline',
  files('compiler.cpp', 'layout.cpp', 'pass_manager.cpp', 'passes.cpp', 'pipeline.cpp'),
  dependencies: pipeline_deps,
)

pipeline_dep = declare_dependency(link_with: libpipeline, dependencies: pipeline_deps)
