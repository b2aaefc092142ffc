scripts_deps = [
  dependency('nlohmann_json'),
  glsl_dep,
  runtime_dep,
]

libscripts = static_library(
  'scripts',
  files(
    'launch_file.cpp',
    'launch_file_run.cpp',
    'shader_test.cpp',
  ),
  dependencies: scripts_deps,
)

scripts_dep = declare_dependency(link_with: libscripts, dependencies: scripts_deps)
