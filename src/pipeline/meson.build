pipeline_deps = [
  nir_dep,
  isa_dep,
  spirv_dep,
  backend_dep,
]

libpipeline = static_library(
  'pipeline',
  files('compiler.cpp', 'layout.cpp', 'pass_manager.cpp', 'passes.cpp', 'pipeline.cpp', 'contracts.cpp'),
  dependencies: pipeline_deps,
)

pipeline_dep = declare_dependency(link_with: libpipeline, dependencies: pipeline_deps)
