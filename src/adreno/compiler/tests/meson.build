test(
  'backend',
  executable(
    'backend_test',
    files(
      'checks_test.cpp',
      'code_test.cpp',
      'gpus_test.cpp',
      'launch_test.cpp',
      'memory_test.cpp',
      'parallel_copy_test.cpp',
      'pressure_test.cpp',
    ),
    dependencies: [verify_dep, glsl_dep, backend_dep, gtest],
  ),
  timeout: 120,
)

# For bin/benchmark.
executable(
  'executed',
  'executed.cpp',
  dependencies: [scripts_dep, glsl_dep, pipeline_dep, json_dep],
  build_by_default: false,
)
