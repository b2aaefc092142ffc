scripts_deps = [
  glsl_dep,
]

libscripts = static_library(
  'scripts',
  files(
    'shader_test.cpp',
  ),
  dependencies: scripts_deps,
)

scripts_dep = declare_dependency(link_with: libscripts, dependencies: scripts_deps)
